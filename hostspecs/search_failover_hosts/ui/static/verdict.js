// Whether a search would work now, and anything that is wrong with the set-up.

import { providerNamed, store } from './api.js'
import { byId, h, icon, redraw } from './dom.js'
import { say, t } from './language.js'
import { toneOf } from './states.js'

const TONES = { ok: 'good', warning: 'warn', error: 'bad' }

const searching = (name) => providerNamed(name).roles.search

function hint({ kind, ready, out, not_checked_since: since }, chain) {
  const sentences = [
    kind === 'unchecked' && since.length ? null : t(`verdict.${kind}.hint`, { count: chain.length, out }),
    since.length > 0 && t('verdict.since', { engines: since }),
    since.length > 0 && !ready.length && t('verdict.tryOne'),
  ]
  return sentences.filter(Boolean).join(t('space'))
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
  const { verdict } = store.state
  const tone = TONES[verdict.level]
  const chain = (store.state.status.chains.search ?? []).filter((name) => !searching(name).crawls)
  const step = (name) => h('li', {}, h(`span.state.${toneOf(searching(name))}`, {}, name))
  redraw(
    byId('verdict'),
    h(
      `div.verdict.${tone}`,
      {},
      h('div.badge', {}, icon(tone)),
      h('h2', { id: 'verdict-title' }, t(`verdict.${verdict.kind}`)),
      h('p', {}, hint(verdict, chain)),
      chain.length > 0 && h('ol.chain', { 'aria-label': t('verdict.chain') }, chain.map(step)),
    ),
    notices(store.state),
  )
}
