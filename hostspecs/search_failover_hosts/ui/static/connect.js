// The addresses that an app is given, once `search-failover --http` runs.

import { store } from './api.js'
import { byId, h, iconButton, redraw, tabs } from './dom.js'
import { toast } from './feedback.js'
import { t } from './language.js'

const PLACES = {
  here: { commands: { run: 'search-failover --http' }, server: 'http://127.0.0.1:8787', tokenInPath: '' },
  container: {
    commands: { token: 'search-failover tokens add my-app', run: 'search-failover --http --host 0.0.0.0' },
    server: 'http://host.docker.internal:8787',
    // Few SearXNG clients can send a key.
    tokenInPath: '/t/TOKEN',
  },
}
let place = 'here'

function copyable([name, text]) {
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

function choosePlace(chosen) {
  place = chosen
  store.draw()
}

export function drawConnect() {
  const { commands, server, tokenInPath } = PLACES[place]
  const addresses = {
    'MCP': `${server}/mcp`,
    'SearXNG': `${server}${tokenInPath}/searxng`,
    'Tavily': `${server}/tavily`,
    'Firecrawl': server,
    'JSON API': `${server}/v1`,
    'Open WebUI': `SEARXNG_QUERY_URL=${server}${tokenInPath}/searxng`,
  }
  const steps = Object.entries(commands).map(([step, command]) => [t(`connect.${step}`), command])
  const places = { here: t('connect.here'), container: t('connect.container') }
  redraw(byId('places'), tabs('place', places, place, choosePlace))
  redraw(
    byId('connect'),
    h('ul.command', {}, steps.map(copyable)),
    h('ul', {}, Object.entries(addresses).map(copyable)),
    h('p.hint', {}, t(`connect.${place}.hint`)),
    h(
      'p.hint',
      {},
      t('connect.hosts'),
      h('code', {}, 'search-failover install HOST'),
      store.state && t('connect.hostNames', store.state),
    ),
  )
}
