// Try a search, and see its failover trail on a timeline.

import { ask, load, store } from './api.js'
import { byId, h, link, oneAtATime, redraw, showProblem } from './dom.js'
import { amount, outcomeName, refusal, t } from './language.js'

const TONES = { ok: 'good', overtaken: 'warn', no_results: 'warn', filtered: 'warn' }
let reply = null

function lane({ provider, account, outcome, detail, startedMs, elapsedMs }, spanMs) {
  const skipped = outcome.startsWith('skipped:')
  const name = outcomeName(outcome.replace('skipped:', ''))
  const percent = (ms) => `${(100 * ms) / spanMs}%`
  return h(
    `li.lane.${skipped ? 'idle' : (TONES[outcome] ?? 'bad')}`,
    {},
    h('p.runner', {}, h('b', {}, provider), ' ', account),
    h('div.course', {}, h('div.run', { style: { left: percent(startedMs), width: percent(elapsedMs) } })),
    h(
      'p.verdict',
      {},
      h('b', {}, skipped ? t('trial.skipped', { reason: name }) : name),
      !skipped && ` ${amount(elapsedMs)} ms`,
    ),
    detail && h('p.hint', {}, detail),
  )
}

function timeline(trail) {
  const spanMs = Math.max(1, ...trail.map((step) => step.startedMs + step.elapsedMs))
  const ticks = [0, 0.5, 1].map((share) => h('span', {}, `${amount(Math.round(share * spanMs))} ms`))
  const lanes = trail.toSorted((a, b) => a.startedMs - b.startedMs).map((step) => lane(step, spanMs))
  return h(
    'div.timeline',
    {},
    h('ol', { 'aria-label': t('trial.trail') }, lanes),
    h('div.lane', { 'aria-hidden': true }, h('div.axis', {}, ticks)),
  )
}

function result({ title, url, snippet, publishedDate }) {
  const source = [url, publishedDate].filter(Boolean).join(' · ')
  return h('li', {}, link(url, title), h('p.hint', {}, source), snippet && h('p', {}, snippet))
}

function outcome({ trail, results, meta, failed }) {
  const summary = t('trial.found', { count: results.length, engine: meta.provider_used, ms: amount(meta.elapsed_ms) })
  const open = byId('outcome').querySelector('[open]') ? '' : null
  return [
    trail.length > 0 && timeline(trail),
    meta.note && h(`p.notice.${failed ? 'bad' : 'warn'}`, {}, meta.note),
    results.length > 0 &&
      h('details', { open }, h('summary', { id: 'found' }, summary), h('ol.results', {}, results.map(result))),
  ]
}

export function drawTrial() {
  const { search = [], social = [] } = store.state?.status.chains ?? {}
  const chosen = byId('provider').value
  const names = [...new Set([...search, ...social])]
  redraw(byId('provider'), new Option(t('trial.wholeChain'), ''), names.map((name) => new Option(name)))
  byId('provider').value = names.includes(chosen) ? chosen : ''
  byId('query').placeholder = t('trial.query')
  const chain = search.length > 0 && h('p.chain', {}, t('trial.chain'), search.map((name) => h('span', {}, name)))
  redraw(byId('outcome'), reply ? outcome(reply) : chain)
}

async function search() {
  showProblem('query')
  try {
    reply = await ask('search', { query: byId('query').value, provider: byId('provider').value })
  } catch (error) {
    reply = null
    showProblem('query', refusal(error.message))
  }
  drawTrial()
  load()
}

byId('trial').addEventListener('submit', oneAtATime(byId('search'), search))
