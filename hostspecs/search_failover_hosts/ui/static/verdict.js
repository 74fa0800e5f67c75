// Whether a search would work now, and anything that is wrong with the set-up.

import { providerNamed, store } from './api.js'
import { byId, h, icon, redraw } from './dom.js'
import { say, t } from './language.js'
import { isHeld, toneOf } from './states.js'

const searching = (name) => providerNamed(name).roles.search

/** A tone, and the name of the words for it. */
function judge({ status, searchers }) {
  const chain = status.chains.search
  if (!chain) return ['bad', 'broken']
  if (!searchers.length) return ['bad', chain.length ? 'allHeld' : 'none']
  if (searchers.every((name) => searching(name).unchecked)) return ['warn', 'unchecked']
  if (chain.map(searching).some(isHeld)) return ['warn', 'someHeld']
  return searchers.length === 1 ? ['warn', 'alone'] : ['good', 'ready']
}

function notices({ status, settings }) {
  const { mistake, notes, overrides } = status.config
  const stale = notes.find(({ kind }) => kind === 'remark.last_good_config')
  const warnings = [
    settings?.['defaults.smart_search'] === false && t('notice.smartOff'),
    ...overrides.map((source) => t('notice.override', { source })),
    ...Object.entries(status.plugin_errors ?? {}).map(([name, problem]) => t('notice.plugin', { name, problem })),
    ...notes.filter((note) => note !== stale).map(say),
  ]
  return [
    mistake && h('p.notice.bad', { role: 'alert' }, say(stale ?? mistake)),
    warnings.map((words) => words && h('p.notice.warn', {}, words)),
  ]
}

export function drawVerdict() {
  if (!store.state) return
  const [tone, verdict] = judge(store.state)
  const chain = store.state.status.chains.search ?? []
  const facts = { count: store.state.searchers.length, held: chain.filter((name) => isHeld(searching(name))) }
  const step = (name) => h('li', {}, h(`span.state.${toneOf(searching(name))}`, {}, name))
  redraw(
    byId('verdict'),
    h(
      `div.verdict.${tone}`,
      {},
      h('div.badge', {}, icon(tone)),
      h('h2', { id: 'verdict-title' }, t(`verdict.${verdict}`)),
      h('p', {}, t(`verdict.${verdict}.hint`, facts)),
      chain.length > 0 && h('ol.chain', { 'aria-label': t('verdict.chain') }, chain.map(step)),
    ),
    notices(store.state),
  )
}
