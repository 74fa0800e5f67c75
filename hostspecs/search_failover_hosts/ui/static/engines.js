// Which engines are on, and in what order. The server works out the rows, and where each may go.

import { providerNamed, store } from './api.js'
import { addAccount, editAddress } from './dialogs.js'
import { button, byId, h, iconButton, link, redraw, tabs, toggle } from './dom.js'
import { edit, preview, rowsOf, valueOf } from './draft.js'
import { amount, capitalised, say, t } from './language.js'
import { isHeld, retryButton, stateOf } from './states.js'

const ROLES = ['search', 'fetch', 'social']
/** What an engine may lack that a control on this page supplies. */
const SUPPLIED = ['fix.needs_key', 'fix.needs_address', 'fix.needs_base_url']
/** Why an engine may be off that its switch shows. */
const SWITCHED = ['fix.switched_off', 'fix.opt_in', 'fix.not_listed']
let role = 'search'
let dragged = null
let lastMoved = null

const factsOf = (name) => store.state.engines[name]
const isOn = (name) => valueOf(`on.${name}`)
const lacks = (state, kind) => state.fixes.some((fix) => fix.kind === kind)

function standing(name, state) {
  const idle = (words) => h('span.state.idle', {}, words)
  if (isOn(name) !== store.state.settings[`on.${name}`])
    return idle(t(isOn(name) ? 'engines.willBeOn' : 'engines.willBeOff'))
  if (!isOn(name)) return idle(t('state.off'))
  if (lacks(state, 'fix.needs_key')) return idle(t('engines.needsKey'))
  if (store.state.status.config.overrides.length && state.condition === 'off') return idle(t('engines.overridden'))
  if (state.fixes.length) return idle(t(`state.${state.condition}`))
  if (providerNamed(name).on_request) return idle(t('engines.onRequest'))
  return store.state.status.chains[role]?.includes(name) ? stateOf(name, state) : idle(t('engines.smartOff'))
}

function remarks(name, state, place) {
  const { opt_in, last_resort, takes_key, takes_address, address, allowance } = factsOf(name)
  const { accounts, description } = providerNamed(name)
  // Those that bill or come last without taking a key run on the user's login instead.
  const needsNoKey = takes_key ? !lacks(state, 'fix.needs_key') : !(takes_address || opt_in || last_resort)
  const isKeyless = needsNoKey && accounts.every(({ origin }) => origin === 'keyless')
  const offersAllowance =
    role === 'search' && lacks(state, 'fix.needs_key') && !opt_in && !last_resort && allowance.limit
  return [
    place?.preferred && t('engines.preferred'),
    isKeyless && t('engines.keyless'),
    offersAllowance && t(`allowance.${allowance.period}`, allowance),
    opt_in && t('engines.optIn'),
    last_resort && !place?.promoted && t('engines.lastResort'),
    description ?? address,
    state.latency_ms !== undefined && `${amount(state.latency_ms)} ms`,
  ].filter(Boolean)
}

function actions(name, state, place) {
  const offer = (key, onclick) =>
    button(
      'small',
      { id: `${key === 'unprefer' ? key : 'offer'}-${name}`, 'aria-label': t(`engines.${key}Named`, { name }), onclick },
      t(`engines.${key}`),
    )
  const { takes_address, address } = factsOf(name)
  return h(
    'div.offers',
    {},
    isHeld(state) && retryButton(name, state),
    place?.preferred && offer('unprefer', () => edit(`prefer.${role}`, null)),
    takes_address
      ? offer(address || !state.fixes.length ? 'editAddress' : 'setAddress', () => editAddress(name))
      : lacks(state, 'fix.needs_key') && offer('addKey', () => addAccount(name)),
  )
}

/** The nearest place in this direction that the engine may take. */
function neighbour(name, direction) {
  const rows = direction === 'up' ? rowsOf(role).toReversed() : rowsOf(role)
  const index = rows.findIndex((row) => row.name === name)
  return rows.slice(index + 1).find((row) => rows[index].targets.includes(row.name))?.name
}

function mover(name, direction) {
  function onclick({ detail }) {
    // The second click of a double one lands on the row that has just come under the pointer.
    const moving = (lastMoved = detail > 1 && lastMoved ? lastMoved : name)
    preview(() => neighbour(moving, direction) && [role, moving, neighbour(moving, direction)])
  }
  const attributes = { id: `${direction}-${name}`, 'aria-disabled': !neighbour(name, direction), onclick }
  return iconButton(direction, t(`engines.${direction}`, { name }), attributes)
}

function dragging(place) {
  return {
    draggable: place.targets.length > 0,
    ondragstart: () => void (dragged = place),
    ondragend: () => void (dragged = null),
    ondragover: (event) => void (dragged?.targets.includes(place.name) && event.preventDefault()),
    ondrop() {
      const move = [role, dragged.name, place.name]
      preview(() => move)
    },
  }
}

/** `place` is its row in the order, if it has one. */
function row(name, place) {
  const state = providerNamed(name).roles[role]
  const advice = state.fixes.filter(({ kind }) => ![...SUPPLIED, ...SWITCHED].includes(kind))
  const flip = () => edit(`on.${name}`, !isOn(name))
  return h(
    `li.engine.${isOn(name) ? '' : 'off'}`,
    { id: `engine-${name}`, tabindex: -1, ...(place && dragging(place)) },
    toggle(isOn(name), { id: `use-${name}`, 'aria-label': t('engines.use', { name }), onclick: flip }),
    h(
      'div.name',
      {},
      h('p', {}, h('b', {}, name), h('span.hint', {}, remarks(name, state, place).join(' · '))),
      h('p', {}, standing(name, state), place?.promoted && h('span.caution', {}, t('engines.promoted'))),
      advice.map((fix) => h('p.hint.advice', {}, capitalised(say(fix)))),
    ),
    actions(name, state, place),
    place && h('div.tools', {}, mover(name, 'up'), mover(name, 'down')),
  )
}

function nextStep() {
  const { engine, url } = store.state.status.next_step?.facts ?? {}
  if (role !== 'search' || !engine) return null
  const { allowance } = factsOf(engine)
  const offer = allowance.limit ? t(`allowance.${allowance.period}`, allowance) : t('next.more')
  return h(
    'div.next',
    { id: 'next' },
    h(
      'p',
      {},
      h('b', {}, t('next.title', { engine })),
      h('span.hint', {}, `${offer} · `, url && link(url, t('next.get'))),
    ),
    button('', { id: 'next-step', onclick: () => addAccount(engine) }, t('next.add')),
  )
}

function theRest(names) {
  const extras = Object.entries(store.state.extras)
  const fold = (id, words, content) => h('details', { id }, h('summary', { id: `${id}-summary` }, words), content)
  const extra = ([name, advice]) => [h('dt', {}, name), h('dd', {}, say(advice))]
  return [
    names.length > 0 &&
      fold(
        'more',
        t('engines.more', { count: names.length }),
        h(
          'ul.rows',
          {},
          names.map((name) => row(name)),
        ),
      ),
    extras.length > 0 && fold('extras', t('engines.extras', { count: extras.length }), h('dl', {}, extras.map(extra))),
  ]
}

function chooseRole(chosen) {
  role = chosen
  store.draw()
}

export function drawEngines() {
  const words = Object.fromEntries(ROLES.map((each) => [each, t(`tab.${each}`)]))
  redraw(byId('roles'), tabs('role', words, role, chooseRole))
  if (!store.state?.settings) {
    return redraw(
      byId('engines'),
      h('p.empty', {}, t(store.state ? 'locked' : store.failure ? 'notLoaded' : 'loading')),
    )
  }
  // For a moment, the file and the engines in effect may be of different versions.
  const providers = store.state.status.providers.filter(({ roles }) => roles[role])
  const rows = rowsOf(role).filter(({ name }) => providerNamed(name))
  const others = providers.filter(({ name }) => !rows.some((place) => place.name === name))
  const onRequest = others.filter(({ on_request, roles }) => on_request && !roles[role].fixes.length)
  const shown = [...rows.map((place) => row(place.name, place)), ...onRequest.map(({ name }) => row(name))]
  redraw(
    byId('engines'),
    shown.length ? h('ol.rows', { id: 'order', 'aria-label': t('order') }, shown) : h('p.empty', {}, t('engines.none')),
    nextStep(),
    theRest(others.filter((provider) => !onRequest.includes(provider)).map(({ name }) => name)),
  )
}
