// The addresses that an app is given, once `search-failover --http` runs.

import { byId, h, iconButton, redraw } from './dom.js'
import { toast } from './feedback.js'
import { t } from './language.js'

const SERVER = 'http://127.0.0.1:8787'
const PATHS = { MCP: '/mcp', SearXNG: '/searxng', Tavily: '/tavily', Firecrawl: '', 'JSON API': '/v1' }

function copyable(name, text) {
  const onclick = () =>
    navigator.clipboard.writeText(text).then(
      () => toast(t('connect.copied', { text })),
      () => toast(t('connect.notCopied'), { tone: 'bad' }),
    )
  return h(
    'li.copyable',
    {},
    h('span', {}, name),
    h('code', {}, text),
    iconButton('copy', t('connect.copy', { name }), { onclick }),
  )
}

export function drawConnect() {
  redraw(
    byId('connect'),
    h('ul.command', {}, copyable(t('connect.run'), 'search-failover --http')),
    h(
      'ul',
      {},
      Object.entries(PATHS).map(([name, path]) => copyable(name, SERVER + path)),
    ),
    h('p.hint', {}, t('connect.hosts'), h('code', {}, 'search-failover install HOST')),
  )
}
