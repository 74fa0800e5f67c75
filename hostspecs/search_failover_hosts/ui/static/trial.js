// Try a search or a fetch, and see its failover trail on a timeline.

import { ask, load, store, wasMended, watchers } from './api.js'
import { button, byId, h, link, redraw, tabs } from './dom.js'
import { task } from './feedback.js'
import { amount, capitalised, say, t } from './language.js'
import { answerFirst } from './passages.js'
import { outcomeName } from './states.js'

const TONES = { ok: 'good', overtaken: 'warn', no_results: 'warn', filtered: 'warn', thin: 'warn' }
/** For these, only the engine's own words say what happened. */
const QUOTED = ['request_error', 'blocked']
let mode = 'search'
/** The latest call: the `query` of a search, and its `reply` or `refusal` once it has one. */
let call = null

function lane(step, spanMs) {
  const { reason, skipped, status, pause_s, detail } = step
  const name = outcomeName(reason, step.keyless)
  // A 404 or a redirect from a provider's API means that its address is wrong.
  const isQuoted = QUOTED.includes(reason) || (reason === 'server_error' && status < 500)
  const percent = (ms) => `${(100 * ms) / spanMs}%`
  const facts = [status && `HTTP ${status}`, pause_s && t('trial.pause', step)].filter(Boolean).join(' · ')
  return h(
    `li.lane.${skipped ? 'idle' : (TONES[reason] ?? 'bad')}`,
    { title: skipped ? null : detail },
    h('p', {}, h('b', {}, step.provider), h('span.label', {}, step.account)),
    h(
      'p.ending',
      {},
      h('b', {}, skipped ? t('trial.skipped', { reason: name }) : name),
      !skipped && ` ${amount(step.elapsed_ms)} ms`,
    ),
    h('div.course', {}, h('div.run', { style: { left: percent(step.started_ms), width: percent(step.elapsed_ms) } })),
    facts && h('p.hint', {}, facts),
    detail && isQuoted && h('p.hint', {}, t('trial.said'), h('q', { lang: 'en' }, detail)),
  )
}

function timeline(trail) {
  const spanMs = Math.max(1, ...trail.map((step) => step.started_ms + step.elapsed_ms))
  const lanes = trail.toSorted((a, b) => a.started_ms - b.started_ms).map((step) => lane(step, spanMs))
  return h('ol.timeline', { 'aria-label': t('trial.trail') }, lanes)
}

function result({ title, url, snippet, content, published_date, image }) {
  return h(
    'li',
    {},
    link(url, title || url),
    h('p.hint', {}, [url, published_date].filter(Boolean).join(' · ')),
    image && h('img', { src: `data:${image.media_type};base64,${image.data}`, alt: t('trial.picture') }),
    snippet && h('p', {}, snippet),
    content && h('blockquote', {}, call.query ? answerFirst(content, call.query) : content),
  )
}

function answer(reply) {
  const { results = [reply], meta } = reply
  const facts = {
    engine: meta.provider_used,
    ms: meta.elapsed_ms,
    count: results.length,
    shown: reply.content?.length,
    chars: reply.total_chars,
  }
  const summary = t(reply.results ? 'trial.found' : reply.next_start_index ? 'trial.readPart' : 'trial.readAll', facts)
  return [
    h('h3', { id: 'found' }, summary),
    h('ol.results', { tabindex: 0, 'aria-labelledby': 'found' }, results.map(result)),
  ]
}

/** In words, with each piece of advice once: engines that have the same trouble share a sentence. */
function advice(notes) {
  const has = (kind) => notes.some((note) => note.kind === kind)
  const repeated = [
    has('remark.offline') && 'trouble.network',
    has('remark.best_free_key') && 'remark.missing_keys',
    byId('next') && 'remark.best_free_key',
  ]
  const groups = new Map()
  for (const note of notes.filter(({ kind }) => !repeated.includes(kind))) {
    const naming = (engine) => ({ ...note, facts: { ...note.facts, engine } })
    const key = say(note.kind.startsWith('trouble.') ? naming('') : note)
    const engines = [...new Set([groups.get(key)?.facts.engine, note.facts.engine].flat().filter(Boolean))]
    groups.set(key, naming(engines))
  }
  return [...groups.values()].map(say)
}

function outcome({ reply, refusal }) {
  if (refusal) return h('p.problem', { role: 'alert' }, capitalised(refusal.words))
  if (!reply) return h('p.empty.waiting', {}, t('trial.waiting'))
  const notes = advice(reply.meta.notes)
  return [
    reply.trail.length > 0 && timeline(reply.trail),
    notes.length > 0 &&
      h(
        `div.notice.${reply.failed ? 'bad' : 'warn'}`,
        {},
        notes.map((words) => h('p', {}, words)),
      ),
    reply.meta.provider_used && answer(reply),
  ]
}

async function run() {
  const mine = (call = { query: mode === 'search' && byId('query').value })
  const body = { query: byId('query').value, provider: byId('provider').value, read: byId('read')?.checked }
  if (byId('as-image')?.checked) body.format = 'image'
  store.draw()
  await ask(mode, body).then(
    (reply) => (mine.reply = reply),
    (refusal) => (mine.refusal = refusal),
  )
  load()
}

function chooseMode(chosen) {
  if (chosen === mode) return
  mode = chosen
  call = null
  byId('query').value = byId('provider').value = ''
  store.draw()
}

function engineNames() {
  const { chains = {}, providers = [] } = store.state?.status ?? {}
  const roles = mode === 'search' ? ['search', 'social'] : ['fetch']
  const onRequest = providers.filter((it) => it.on_request && it.roles[mode]?.fixes.length === 0)
  return [...new Set([...roles.flatMap((role) => chains[role] ?? []), ...onRequest.map(({ name }) => name)])]
}

export function drawTrial() {
  const prompt = t(`trial.${mode}.prompt`)
  const option = (value, words) => h('option', { id: `provider-${value}`, value }, words)
  const chosen = byId('provider')?.value ?? ''
  const names = engineNames()
  redraw(byId('modes'), tabs('mode', { search: t('trial.search'), fetch: t('trial.fetch') }, mode, chooseMode))
  redraw(
    byId('trial'),
    h('input', {
      id: 'query',
      type: mode === 'search' ? 'search' : 'url',
      'aria-label': prompt,
      placeholder: prompt,
      autocomplete: 'off',
    }),
    button('primary', { ...task('go', run), type: 'submit' }, t(`trial.${mode}.go`)),
    h(
      'div.options',
      {},
      h(
        'select',
        { id: 'provider', 'aria-label': t('field.engine') },
        option('', t('trial.wholeChain')),
        names.map((name) => option(name, name)),
      ),
      mode === 'search' && h('label', {}, h('input', { id: 'read', type: 'checkbox' }), t('trial.read')),
      mode === 'fetch' && h('label', {}, h('input', { id: 'as-image', type: 'checkbox' }), t('trial.asImage')),
    ),
  )
  byId('provider').value = names.includes(chosen) ? chosen : ''
  redraw(byId('outcome'), call && outcome(call))
}

watchers.push((before) => {
  if (wasMended(before)) call = null
})
