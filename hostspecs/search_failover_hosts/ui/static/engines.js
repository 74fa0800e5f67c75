// Which engines are on, and in what order.

import { editAccount } from './account-dialogs.js'
import { store } from './api.js'
import { byId, h, iconButton, redraw, showProblem, toggle } from './dom.js'
import { edit, mistakeAt, valueOf } from './draft.js'
import { amount, refusal, t } from './language.js'
import { mainRole, stateChip } from './usage.js'

const PLACE = 'providers'
let dragged = null
/** The engine whose set-up advice is showing. */
let explained = null

const order = () => valueOf(PLACE)
const defaultOrder = () => Object.keys(store.state.engines)
const isLastResort = (name) => store.state.engines[name].last_resort

/** How many engines come before the last resorts that end the list. */
const ordinaryCount = () => order().findLastIndex((name) => !isLastResort(name)) + 1

/** Only moving a last resort itself may promote it, so nothing else can pass one. */
function canMove(name, to) {
  return to >= 0 && to < (isLastResort(name) ? order().length : ordinaryCount())
}

function move(name, to) {
  if (canMove(name, to)) edit(PLACE, order().filter((other) => other !== name).toSpliced(to, 0, name))
}

function flip(name) {
  if (order().includes(name)) return edit(PLACE, order().filter((other) => other !== name))
  const earlier = defaultOrder().slice(0, defaultOrder().indexOf(name))
  const afterEarlier = order().findLastIndex((other) => earlier.includes(other)) + 1
  const place = isLastResort(name) ? Math.max(afterEarlier, ordinaryCount()) : Math.min(afterEarlier, ordinaryCount())
  edit(PLACE, order().toSpliced(place, 0, name))
}

function describe(provider, place) {
  const { opt_in, last_resort } = store.state.engines[provider.name]
  const promoted = place >= 0 && place < ordinaryCount()
  const latency = Object.values(provider.roles).find((role) => role.latency_ms !== undefined)?.latency_ms
  const facts = [
    Object.keys(provider.roles).map((role) => t(`role.${role}`)).join(t('comma')),
    opt_in && t('engines.optIn'),
    last_resort && !promoted && t('engines.lastResort'),
    latency !== undefined && `${amount(latency)} ms`,
  ]
  return h(
    'div.name',
    {},
    h('b', {}, provider.name),
    h('span.hint', {}, facts.filter(Boolean).join(' · ')),
    last_resort && promoted && h('span.caution', {}, t('engines.promoted')),
    explained === provider.name && h('span.caution', {}, mainRole(provider).fix),
  )
}

function explain(name) {
  explained = explained === name ? null : name
  drawEngines()
}

function condition(provider) {
  const { name, state, accounts } = provider
  if (store.state.engines[name].takes_key && !accounts.length) {
    const attributes = { type: 'button', id: `key-for-${name}`, onclick: () => editAccount(null, name) }
    return h('button.small', { ...attributes, 'aria-label': t('engines.addKeyNamed', { name }) }, t('engines.addKey'))
  }
  if (state === 'unconfigured') {
    const attributes = { type: 'button', id: `set-up-${name}`, onclick: () => explain(name) }
    return h('button.small', { ...attributes, 'aria-expanded': explained === name }, t('engines.setUp'))
  }
  return state !== 'disabled' && stateChip(mainRole(provider))
}

function mover(name, direction, to) {
  return iconButton(direction, t(`engines.${direction}`, { name }), {
    id: `${direction}-${name}`,
    'aria-disabled': !canMove(name, to),
    onclick: () => move(name, to),
  })
}

function dragging(name, place) {
  return {
    draggable: true,
    ondragstart: () => (dragged = name),
    ondragend: () => (dragged = null),
    ondragover: (event) => dragged && canMove(dragged, place) && event.preventDefault(),
    ondrop: () => move(dragged, place),
  }
}

function row(name) {
  const provider = store.state.status.providers.find((provider) => provider.name === name)
  const place = order().indexOf(name)
  const on = place >= 0
  return h(
    `li.engine.${provider.in_chain ? '' : 'idle'}`,
    on ? dragging(name, place) : {},
    toggle(on, { id: `use-${name}`, 'aria-label': t('engines.use', { name }), onclick: () => flip(name) }),
    describe(provider, place),
    condition(provider),
    on && h('div.tools', {}, mover(name, 'up', place - 1), mover(name, 'down', place + 1)),
  )
}

function drawExtras() {
  const extras = Object.entries(store.state?.extras ?? {})
  const open = byId('extras').querySelector('[open]') ? '' : null
  const list = extras.map(([name, advice]) => [h('dt', {}, name), h('dd', {}, h('code', {}, advice))])
  const summary = h('summary', { id: 'extras-summary' }, t('engines.extras', { count: extras.length }))
  redraw(byId('extras'), extras.length > 0 && h('details', { open }, summary, h('dl', {}, list)))
}

export function drawEngines() {
  drawExtras()
  if (!store.state?.settings) {
    return redraw(byId('engines'), h('p.empty', {}, t(store.state || store.failure ? 'engines.locked' : 'loading')))
  }
  const off = defaultOrder().filter((name) => !order().includes(name))
  redraw(
    byId('engines'),
    h('ol.rows', { 'aria-label': t('engines.on') }, order().map(row)),
    off.length > 0 && [h('h3', {}, t('engines.off')), h('ul.rows', { 'aria-label': t('engines.off') }, off.map(row))],
  )
  showProblem(PLACE, refusal(mistakeAt(PLACE) ?? ''))
}
