"""Which queries go to X when the call names no source. The queries are model-written and model-labelled."""

import pytest

from search_failover.searching.x_detection import is_about_x

TO_X = """
what are people tweeting about uv
What are people saying on X about the new MacBook?
what are people on twitter saying about the OpenAI API rate limits
what's trending on X
What’s trending on Twitter right now
reactions on X to the Fed rate cut
twitter reactions to GPT-5
twitter reaction to the new python release
X reactions to the Super Bowl halftime show
latest tweets from @karpathy
Elon Musk latest tweet
what did Sam Altman tweet yesterday
what did Guido say on X about free threading
tweets about the Cloudflare outage
tweets about python packaging tools
who tweeted about the leak first
recent X posts about Rust 2024
X posts from Anthropic this week
Karpathy's X post on vibe coding
best twitter threads about startup fundraising
posts on X about the earthquake
search twitter for zig comptime
search X for posts about bun
what does tech twitter think of the Vision Pro
what is twitter saying about the election
what do X users think of Grok 4
sentiment on X about $TSLA
is anyone complaining on twitter about AWS today
developer opinions on x.com regarding htmx
buzz on X (formerly Twitter) around Sora
what has @simonw posted on X lately
latest news on X from NASA
most retweeted posts this week
TWEETS ABOUT UV
uv site:x.com
replies to https://x.com/xai/status/1990530503129391571
what are people saying on 𝕏 about llamas
推特上怎么说
推特上大家怎么看 uv
推特上关于 OpenAI API 的讨论
马斯克最新推文
马斯克发推说了什么
在X上大家怎么评价Claude
在 X 上网友对这次发布的反应
X上有人讨论这个漏洞吗
X平台上关于比特币的热门帖子
Ｘ平台热搜
关于 DeepSeek 的 X 帖子
Twitter上对苹果发布会的评价
推特网友如何评价黑神话
搜一下推特上的 Rust 吐槽
特朗普在推特上说了什么
what's the vibe on X about Cursor
what are devs saying about bun on X
people's thoughts on twitter about tailwind 4
naval on twitter
x posts about uv
top tweets today
did OpenAI announce anything on X today
find the tweet where Linus criticised Rust
what did @dhh post on x
twitter thread on transformer scaling laws
how are people reacting on Twitter to the verdict
community response on X to the license change
tweets by Paul Graham on wealth
Apple event live reactions twitter
anyone on twitter having Starlink problems
search x for uv
trending topics twitter japan
uv 在 X 上的评价
X 上怎么说 uv
推特上有什么新鲜事
看看推特上的 AI 新闻
奥特曼最近的推特
X 平台 用户对新功能的看法
在X上搜索 Claude
推特热榜
雷军在X上发布了什么
推特上 uv
"""

TO_THE_WEB = """
dates on x axis
twitter bootstrap modal
Mac OS X user guide
twitter api rate limits
OS X threads
OS X threads about kernel panics
x user guide
plot on x axis
what does the label on x axis say
trending line on x-axis matplotlib
regress y on x
what does it say when y depends on x squared
solve for x
search x for a value in a sorted array
x threads vs y processes
how many threads on x86
posts on X-Men 97
Malcolm X posts about freedom
what did Malcolm X say about education
iPhone X user reviews
Model X reactions to cold weather
Xbox Series X timeline
discussion on X chromosome inactivation
opinions on X-ray safety
run app on X server
opinions on X11 vs Wayland
SpaceX posts record launch year
netflix.com login
site:netflix.com/jobs engineer
rust async -site:x.com
site:developer.x.com pagination
twitter
twitter stock price history
who founded twitter
x.com login problem
twitter card meta tags
train bert on twitter data
twitter snowflake id format
twitter sentiment analysis python
tweets dataset kaggle
how to delete all tweets
how to post on twitter with tweepy
how do I see what's trending on X
embed tweet in react
react twitter embed component
tweet character limit
download video from tweet
best time to post on twitter
twitter thread reader app
twitter posts not loading
cite a tweet in APA
why do birds tweet in the morning
best tweeter for car audio
tweetdeck alternatives
twitter recommendation algorithm source code
在x轴上
在x轴上显示日期
函数在X上连续
讨论函数 f 在 x 上的单调性
在 Mac OS X 上安装 Python
OS X 平台最新的编译器
Linux平台最新消息
x86平台性能评价
推特怎么注册
推特 API 最新收费
推特最新版下载
如何批量删除推文
公众号推文排版
小说推文怎么做
开发推荐系统
并发推送消息
类推文件格式
推特上怎么看浏览记录
推特股价
iPhone X 上大家常用的输入法
python asyncio timeout
what does the paper say on X and Y chromosomes
effect of y on x in regression discussion
comments on x in python code
thread safety on x for arm
what people think on X vs Y
is twitter down
twitter vs threads comparison
twitter threads vs bluesky
tweet button html
what is a retweet
quote tweet vs retweet difference
twitter trends api
first tweet ever sold as NFT price
advertising on twitter cost
posting frequency on twitter for brands
best time for posting on X
is posting on twitter free
twitter reply bot
latest OS X posts slow boot
generation x opinions on remote work
Project X reactions
the x files discussion
fetch tweets with node
system design twitter timeline
fake tweet maker
tweets per day statistics
推特是什么
推特的最新CEO是谁
推特改名为X的原因
X平台是什么
设 f 在 X 上有界，大家帮忙证明
推特评论怎么隐藏
推文是什么意思
twitter bootstrap 最新文档
推特消息通知不显示
"""


@pytest.mark.parametrize(("queries", "expected"), [(TO_X, True), (TO_THE_WEB, False)], ids=["x", "web"])
def test_only_a_query_that_asks_what_is_said_on_x_goes_there(queries, expected):
    assert [query for query in queries.strip().splitlines() if is_about_x(query) != expected] == []
