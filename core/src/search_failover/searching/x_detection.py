"""Recognises a query that is plainly about what is said on X, in English or Chinese.

A wrong yes costs most of a minute and perhaps money, while a wrong no still gets an answer from the web. So
naming X is never enough: the query must ask for talk or posts there, and not about X as a product.
"""

import re
import unicodedata

from search_failover.models.values import SearchRequest

X_DOMAINS = {"x.com", "twitter.com"}
_ANY_SIGN = r"twitter|tweet|推特|推文|[发转]推|(?<![a-z0-9])x(?![a-z0-9])"
_LINK_OR_OPERATOR = r"(?<!\S)site:(?:www\.)?(?:x|twitter)\.com(?![\w.])|\b(?:x|twitter)\.com/\w+/status/\d"

# The letter alone is the site only where the next word could not make it part of another name or a variable.
_AFTER_A_PLACE = (
    "about|regarding|concerning|today|tonight|yesterday|lately|recently|now|right now|this|last|since|after"
    "|during|over|to|for|from|in|by|and|or|say|says|said|saying|think|thinks|thinking|feel|are|is|were|have"
    "|has|react|reacting|reacted|talking|discussing|posted|recommend"
)
_LETTER = rf"x(?=\s*(?:$|[,?!:;]|\.$|[/(]\s*(?:formerly )?twitter)| (?:{_AFTER_A_PLACE})\b)"
_ON_X = rf"\b(?:on|across|over on|all over) (?:twitter|x\.com|{_LETTER})(?![\w-])"
_TALK = (
    r"\b(?:say(?:s|ing)?|said|think(?:s|ing)?|talk(?:s|ed|ing)|react(?:ions?|ing|ed)|sentiment|buzz|chatter"
    r"|discuss(?:ions?|ed|ing)|trending|viral|opinions?|hot takes|complain\w*|backlash|drama|discourse"
    r"|debates?|feedback|rumou?rs?|controversy|consensus|happening|announce(?:d|ments?)?|posted|vibes?"
    r"|thoughts|(?:community|public) response|(?:is|are|has|have) [\w@ ]{1,30}posting|did [\w@ ]{1,30}post)\b"
)
_POSTS = r"(?:posts?|threads?|replies|reply|comments|mentions)"
_TOPIC = r"(?:about|regarding|discussing|mentioning|from|by)"
_LATEST = r"(?:latest|recent|newest|top|best|popular|viral|trending|find|search|any|show me)"
_ITS_TALK = r"(?:reactions?|sentiment|buzz|chatter|discourse|drama|discussions?|backlash|debate|opinions)"

_ASKS_FOR_TALK = (
    rf"^(?=.*{_TALK}).*{_ON_X}",
    r"\b(?:re)?tweet(?:ed|ing|s)? (?:about|regarding|discussing|mentioning)\b",
    rf"\bwhat(?:'s| is| are| does| do| did) (?:\w+ )?twitter (?:users )?(?:{_TALK}|feel)",
    r"\bwhat (?:are|do|did) x users (?:say|think|feel)",
    r"\b(?:twitter|^x) users (?:react|say|think|are saying|complain)|\btwitter reacts\b",
    r"^how (?:is|did|has) twitter react",
    r"\b(?:search|check|ask) (?:on )?(?:twitter|x\.com) (?:for|about)\b",
    rf"^search (?:on )?x for (?:{_POSTS}|what|\S+$)",
)
_ASKS_FOR_POSTS = (
    r"\btweets\b|\b(?:re)?tweet(?:ed|ing)\b",
    rf"(?:\b(?:{_LATEST}|last|did|that)\b|'s\b|@\w).*\btweet\b|\btweet (?:by|from|where|saying|announcing)\b",
    r"\bon twitter\b(?![-/]| data)",
    rf"\b(?:posts|replies|threads {_TOPIC})\b.*{_ON_X}|\b(?:post|threads?) {_ON_X} {_TOPIC}\b",
    rf"\b(?:twitter|x\.com) (?:{_POSTS}|{_ITS_TALK}|trends|trending)\b",
    rf"\b(?:{_ITS_TALK}|trending(?: topics)?) twitter\b",
    rf"(?:^|\b{_LATEST} |'s )x (?:{_POSTS} {_TOPIC}|{_ITS_TALK} (?:to|on|about|around|over))\b",
    r"(?:\b(?:latest|recent|newest|viral) |'s )x posts?\b",
    rf"^(?=.*(?:\b(?:latest|news|updates)\b|@\w)).*{_ON_X}",
)
_HOW_TO = r"\bhow (?:to|(?:do|can|should) (?:i|you|we))\b|\bcan(?:not|'t| i)\b|\b(?:should|do) i\b"
_MATHS = r"\b(?:y (?:on|and|vs) x|x (?:and|vs|or) y|ax[ie]s|regress\w*|variables?|equations?|theorem)\b"
_RESEARCH = r"\b(?:analysis|datasets?|corpus|classif\w+|kaggle|papers?|study|algorithm|scrap(?:e|er|ing))\b"
_PRODUCT = (
    r"\b(?:apis?|sdk|oauth|endpoints?|librar(?:y|ies)|bots?|embed\w*|widgets?|buttons?|components?|css|html"
    r"|python|javascript|json|csv|regex|delet\w+|download\w*|export\w*|archive|schedul\w+|automat\w+|edit"
    r"|generator|templates?|mockup|clone|limits?|length|size|dimensions|settings?"
    r"|best time|tools?|apps?|reader|unroll|meaning|definition|pronounce|history|birds?|lyrics|song"
    r"|ids?|metrics|analytics|impressions|cite|citation|bootstrap|tweepy|node|fetch|fake|maker"
    r"|not (?:loading|working|showing)|ideas|tips|statistics|vs|difference"
    r"|ads|advertis\w+|marketing|brands|monet\w+|followers|verifi\w+|block\w*|mute|log ?in|sign ?up|account"
    r"|password|dark mode|policy|rules|posting|error|meta tags?|cards?|preview)\b"
)
# Posts about a product are still posts, so product words count only ahead of the topic.
_TOPIC_BEGINS = r"\b(?:about|regarding|discussing|mentioning)\b|\b(?:tweets|reactions?) (?:to|on)\b"

_ZH_X = r"(?<![a-z0-9])(?<![a-z0-9] )x ?"
_ZH_SITE = rf"(?:推特|twitter ?|x\.com|{_ZH_X}平台)"
# In 在X上 the letter is as often a set or an axis, so it needs plainer words of talk than 推特 does.
_ZH_LETTER = rf"(?:^|[在从\s,]){_ZH_X}上(?![的有]?[限界方下传升海线市])"
_ZH_PLAIN_TALK = (
    "怎么说|怎么看(?:待|$|[?的])|说了?(?:什么|啥|些)|在说|热议|热搜|网友|舆论|舆情|吐槽|爆料|口碑|风评|帖子|发帖|大v"
    "|大家|有人|(?:的|如何|怎么)(?:评价|看法|反应|讨论)|(?:都|正)?在(?:聊|讨论)|发布?了|上搜"
)
_ZH_TALK = (
    f"{_ZH_PLAIN_TALK}|怎么看|讨论|评价|评论|看法|反应|反馈|观点|热门|热点|趋势|动态|发言|关于|热榜|搜一?下"
)
_ZH_ASKS = (
    rf"^(?=.*(?:{_ZH_TALK})).*{_ZH_SITE}",
    rf"{_ZH_SITE}上(?![市线传])|(?:最[新近]的?|今天的)推特$",
    rf"^(?=.*(?:{_ZH_PLAIN_TALK})).*{_ZH_LETTER}",
    rf"推文(?![件档章化字本库])|发推(?![荐送广理进动销出导])|转推(?![荐送广力])|{_ZH_X}帖子",
)
_ZH_PRODUCT = (
    "注册|登录|登陆|下载|安装|删除|注销|封号|解封|冻结|设置|教程|接口|爬虫|爬取|抓取|数据集|情感分析|算法|导出|批量|定时"
    "|嵌入|字数|打不开|看不[了到]|关闭|屏蔽|历史记录|浏览记录|私信|敏感内容|涨粉|运营|广告|股价|市值|财报|收购|版本|最新版"
    "|隐藏|通知|什么意思|是什么$|函数|证明|定义|集合"
    "|(?:怎么|如何|怎样)(?:用|写|发|转|在|改|换|加|保存|赚)|(?<![a-z])(?:api|sdk|bootstrap)(?![a-z])"
    # 推文 is also an article on WeChat, and the promotion of a novel.
    "|公众号|微信|排版|模板|文案|小说|小红书"
)
_ZH_TOPIC_BEGINS = "关于|有关|对于?|怎么说|怎么看待|[么何]评价|讨论"


def filters_exclude_x(request: SearchRequest) -> bool:
    """Whether the domain filters name some other site, or exclude X itself."""
    elsewhere = any(domain.partition("/")[0] not in X_DOMAINS for domain in request.include_domains)
    return elsewhere or not X_DOMAINS.isdisjoint(request.exclude_domains)


def is_about_x(query: str) -> bool:
    text = unicodedata.normalize("NFKC", query).lower().replace("’", "'")

    def has(*patterns: str, before: str = "$") -> bool:
        part = re.split(before, text, maxsplit=1)[0]
        return any(re.search(pattern, part) for pattern in patterns)

    # Most queries stop here, and the patterns above are never compiled.
    if not has(_ANY_SIGN):
        return False
    if has(_LINK_OR_OPERATOR):
        return True
    if has("[\u4e00-\u9fff]") and has(*_ZH_ASKS):
        return not has(_ZH_PRODUCT, before=_ZH_TOPIC_BEGINS)
    if has(_HOW_TO, _MATHS, _RESEARCH, before=_TOPIC_BEGINS):
        return False
    return has(*_ASKS_FOR_TALK) or (has(*_ASKS_FOR_POSTS) and not has(_PRODUCT, before=_TOPIC_BEGINS))
