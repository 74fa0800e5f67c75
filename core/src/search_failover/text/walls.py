"""Recognises a bot check or a login page by its words, whichever engine fetched it."""

import re

# In characters, without link targets.
_LONGEST_WALL = 2000
_LONGEST_WALL_WITH_ONE_SIGN = 350
_LINK_TARGET = re.compile(r"\]\([^()\s]*+\)")

# These three are compiled on first use: most pages are too long to be walls.
_TITLE = r"""(?ix)
    (just\ a\ moment | one\ moment,?\ please | attention\ required | (403\ )?forbidden | ddos-guard
    | access\ (to\ this\ page\ has\ been\ )?denied | (vercel\ )?security\ check(point)? | robot\ check
    | verify\ (that\ )?you(\ are|.re)\ (a\ )?human | checking\ your\ browser
    | bot\ (detected|check|protection) | one\ more\ step | (human|bot|security|browser)\ verification
    | are\ you\ a\ (robot|human) | robot\ or\ human | pardon\ our\ interruption
    | making\ sure\ you.re\ not\ a\ bot | client\ challenge | request\ (rejected|blocked)
    | too\ many\ requests | blocked | access\ (blocked|restricted) | rate\ limit(ed|\ exceeded) | captcha
    | verification\ required | unusual\ (traffic|activity) | you(\ have|.ve)\ been\ blocked
    | zugriff\ verweigert | accès\ refusé | acceso\ denegado | доступ\ (запрещ.н|ограничен)
    | 访问(受限|被拒绝|异常)
    | .{0,4}(安全验证|人机验证|访问验证|滑动验证|验证码拦截) | 请稍候
    )\W*(\s[|-]\s.*)?"""
# A wall says these to the reader, as a sentence of their own. An article quotes them inside its own.
_DEMAND = r"""(?imx)(?:^[#*\ ]*+ | [.!?]\ | [。！，]) (?:please\ | sorry,\ | 请您?)? (?:
      (([^\n"“'`!?:]|\b'\b){0,70}\b)?
      ((verif\w+|confirm\w*|prove|check\w*|(en)?sure|determine)(\ (if|whether))? | know | show | thinks?)
      \ (that\ )?you(\ are|.re|\ were|\ (might|may)\ be)(\ not|n.t)?\ (an?\ )?
      (human|(ro)?bot|real\ person|person(?=\.))\b
    | ((wait|stand\ by),?\ while\ )?(we\ (check|verify)|(we(\ are|.re)\ )?(checking|verifying))
      \ (your\ (browser|connection|request)(\W*$|[.…]|\ before)|if\ the\ site\ connection)
    | (wait\ while\ )?your\ (browser|connection|request)\ is\ being\ (checked|verified)
    | performing\ security\ verification | you\ (look|seem)\ like\ a\ (ro)?bot
    | enable\ (javascript\ and\ cookies\ to\ continue|js\ and\ disable\ any\ ad)
    | press\ (&|and)\ hold\ to\ confirm | the\ requested\ url\ was\ rejected
    | (complete|solve|pass)\ (the|this|a)\ (\w+\ )?(security\ check|captcha|challenge|puzzle|verification)
      \ (below\ )?(below\W*$|(to|before)\ (continu|access|proceed))
    | automated\ (access|requests|traffic)[^.\n]{0,30}\ not\ (allowed|permitted)
    | too\ many\ requests\ from\ (your|this)
    | (you | (your|this)\ (request|ip|network|browser|connection)s?(\ address)?
        | (your\ )?access(\ (to|from)\ (this|the|our|your)\ \w+(\ address)?)?
      ) (\ (has|have)\ been | .ve\ been | \ (was|were|is|are)(\ being)?)\ (temporarily\ )?
      (blocked|denied|banned|rejected|restricted|flagged|rate.limited)
    | you\ (don.t|do\ not)\ have\ (permission|access)\ to\ (access|view|this)
    | (our\ systems?(\ ha(ve|s))?|we.ve|we(\ have)?)\ (detected|noticed)\ (some\ )?
      (unusual|suspicious|automated)\ (traffic|activity|requests)
    | you(\ have|.ve|\ are|.re)\ (made|sent|making|sending)\ too\ many\ requests
    | (you\ (must|need\ to)\ )?((log|sign)\ ?in|be\ (logged|signed)\ in)(\ or\ \w+(\ up)?)?\ to\x20
      (continue|(view|see|read|access)\ this\ (page|content))
    | to\ continue,\ (please\ )?(log|sign)\ ?in | you\ need\ an\ account\ to\ (view|see|read|access)\ this
    | (bitte\ )?bestätigen\ sie,\ dass\ sie\ (kein\ roboter|ein\ mensch)
    | подтвердите,\ что\ вы\ (не\ робот|человек)
    | (veuillez\ )?(confirme|vérifie)[rz]\ que\ vous\ (n.êtes\ pas\ un\ robot|êtes\ (un\ )?humain)
    | (verifi|confirm)\w+\ que\ (eres|no\ eres|você\ (não\ )?é)\ (um\ |un\ )?(humano|rob[oô])
    | (ロボットではない|人間である)ことを確認 | (正在)?(验证|确认)您(是否)?是真人
    | (enter|type)\ the\ characters\ you\ see
    | as\ you\ were\ browsing,?\ something | request\ unsuccessful\.\ incapsula
    | 完成(下方|下列|以下)?(安全|人机)?验证 | (按住|拖动)(下方)?滑块 | 当前环境异常 | 系统检测到.{0,12}异常
    | (您的)?(访问|请求)(过于|太)频繁 | (您的)?(访问|请求)已?被(拦截|拒绝|阻断) | 登录后(继续|查看)
    )"""
_TRACE = (
    r"(?i)ray id:|(incident|reference|support) id( is)?:|reference #\w+\.|security by \[?cloudflare"
    r"|needs to review the security of your connection|protected by \[?anubis|ip( address)?( is)?: \d"
    r"|(by|is a|in) (mistake|error)\b|(network|security) (policy|reasons|service)"
    r"|automated (access|requests|traffic)"
)


def looks_like_wall(title: str | None, markdown: str) -> bool:
    """Whether the page is a wall: a tiny page with one sign of it, or a short page with two."""
    if len(markdown) > 5 * _LONGEST_WALL:
        return False
    text = _LINK_TARGET.sub("", markdown)
    if len(text) > _LONGEST_WALL:
        return False
    signs = bool(re.fullmatch(_TITLE, title or "")) + bool(re.search(_DEMAND, text))
    if len(text) <= _LONGEST_WALL_WITH_ONE_SIGN:
        return signs > 0
    return signs + bool(re.search(_TRACE, text)) >= 2
