"""Which URLs may be told to a provider."""

import random

import pytest

from search_failover.text.secrets import Secrecy, for_provider, secrecy
from tests.benchmarks.secrecy import ALPHABETS, missed

HEX = "9b1f4c7e02ad53e86f0c1b7a94d2e358"
BASE62 = "Zq3VkT8xLw0RbN5yHc7JdP"

SECRET = f"""
/f?v=1&X-Amz-Signature=abc /f?sig=abc /f?%73ig=abc /f?access_token=abc /f?apiKey=abc /f?api_key=abc
/f?OSSAccessKeyId=abc /f?PHPSESSID=abc /f?tempauth=abc /f?__token__=abc /f?accessCode=482913 /x;jsessionid=abc
/f?oobCode={HEX} /f?sort_key={BASE62} /f?key=a1b2c3d4 /f?shareCode=7c1e90b2f4a6d853 /f?ticket=ST-4Kq9xW2m
/back?code=4%2F0AbCdEfGhIjKlMnOp /#access_token=abc /#/reset?token=abc /password-reset/{BASE62}
/view?src=https%3A%2F%2Fb.example%2Ff%3Fsig%3Dabc /in?next=%2Fview%3Fsrc%3D%252Ff%253Fsig%253Dabc
/r/eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2ln /f?utm_source=a&token=abc
"""
RANDOM = f"""
/s/{HEX} /s/{HEX.upper()}/view /d/{BASE62}/edit /Plans-for-May-{HEX} /view?id={BASE62} /?a1#{BASE62} /?{HEX}
/s/3f2b8c1e-7d4a-4e69-b0c5-1a9e8d7f6c24 /s/Zq3VkT8-xLw0RbN_yHc7Jd /report-Zq3VkT8-xLw0RbN_yHc7Jd.pdf
/s/k7x2mq9vj4zt8wb3hn6d /s/K7X2MQ6VJ4ZT5WB3HN6DYQ2P /f?v=Zq3VkT8%2BxLw0RbN%2ByHc7Jd%3D /f?list={BASE62}
/s/83920174650192837465019283746501 /channel/{BASE62}
"""
OPEN = f"""
/ /list?sort_key=created_at /list?sortKey=lastModifiedDate&countryCode=GB&productCode=B08N5WRWNW
/story?sid=48213&ticket=4521&code=600519&key=%E6%BD%AE%E6%B1%90%E8%A1%A8 /list?pageToken={BASE62}&token=
/@user/signature?q=token&design=1&keyword=x&author=y#secret /run?code=fn+main%28%29+%7B+f%28x%29+%7D
/watch?v=dQ9w4WgXcQx&list=PL{BASE62}0aZ-4kQ_9x&si=Xk3_Qp9ZtR2vLw8B /channel/UC{BASE62}/videos
/playlist/{BASE62} /video/BV1xK4y1Q7zT /a/status/1790123456789012345 /why-tides-turn-3f9a1c7be204
/p?utm_content={HEX}&gclid={BASE62}&fbclid={BASE62} /dp/B08N5WRWNW /abs/2405.12345v2
/api/System.Security.Cryptography.X509Certificates.X509Certificate2Collection
/Element/getElementsByTagNameNS /top10thingstodoinparis2024
/wiki/List_of_iOS_and_macOS_releases_(2007-2024) /nvidia-rtx-4090-24gb-gddr6x-3xdp-hdmi-oc
/Donaudampfschifffahrtsgesellschaft /zhonghuarenmingongheguo/t20240516_1234567.html
"""


@pytest.mark.parametrize(
    ("tails", "expected"),
    [(SECRET, Secrecy.SECRET), (RANDOM, Secrecy.RANDOM), (OPEN, Secrecy.OPEN)],
    ids=["secret", "random", "open"],
)
def test_a_url_is_judged_by_its_names_and_values(tails, expected):
    verdicts = {tail: secrecy(f"https://a.example{tail}") for tail in tails.split()}
    assert {tail: verdict for tail, verdict in verdicts.items() if verdict is not expected} == {}


def test_a_password_before_the_host_is_a_secret_and_a_broken_url_is_no_error():
    assert secrecy("https://user:password@a.example/") is Secrecy.SECRET
    assert secrecy("https://[broken/\ud800") is secrecy("") is Secrecy.OPEN


@pytest.mark.parametrize("alphabet", ALPHABETS.values(), ids=ALPHABETS)
def test_generated_tokens_are_noticed(alphabet):
    draw = random.Random(1)
    assert missed(lambda: "".join(draw.choices(alphabet, k=32)), count=600) < 0.01


@pytest.mark.parametrize(
    ("fragment", "sent"),
    [
        ("#/guide", "#/guide"),
        ("#!/guide/start.md", "#!/guide/start.md"),
        ("#/%E6%8C%87%E5%8D%97", "#/%E6%8C%87%E5%8D%97"),
        ("#/reset?token=abc", "#/reset"),
        ("#install", ""),
        (f"#{BASE62}", ""),
        (f"#/s/{BASE62}", ""),
        ("#!a1b2!c3d4", ""),
    ],
)
def test_a_provider_sees_no_fragment_but_a_plain_route(fragment, sent):
    assert for_provider(f"https://a.example/p?q=1{fragment}") == f"https://a.example/p?q=1{sent}"
