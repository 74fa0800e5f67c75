// Settings that were changed and not yet saved. Only these are sent, each with the value that it replaces.

import { ask, load, store, watchers } from './api.js'

export const changes = new Map()
/** Called when the user edits a place. */
export const editors = []
/** The engines' rows with the changes made, as the server worked them out. */
let previewed = null
let previews = Promise.resolve()

const saved = (place) => store.state.settings?.[place] ?? null
const isAboutEngines = (place) => !(place in store.state.fields)

export const valueOf = (place) => (changes.has(place) ? changes.get(place).now : saved(place))

/** The config has times in milliseconds, and the page in seconds. */
export const isTime = (place) => place.endsWith('_ms')

/** A setting's value as it is written in its field. */
export const shown = (place, value) => String(typeof value === 'number' && isTime(place) ? value / 1000 : value)

export const rowsOf = (role) => (previewed ?? store.state.rows)[role]

function record(place, now) {
  const was = changes.has(place) ? changes.get(place).was : saved(place)
  if (JSON.stringify(now) === JSON.stringify(saved(place))) changes.delete(place)
  else changes.set(place, { was, now })
  for (const notify of editors) notify(place)
}

export function edit(place, now) {
  record(place, now)
  if (isAboutEngines(place)) preview()
  store.draw()
}

/**
 * Brings the rows up to date, after any earlier preview, and resolves when it has.
 * `chooseMove` may then give a move to make: a role, an engine, and the engine whose place it takes.
 */
export function preview(chooseMove) {
  async function next() {
    const move = chooseMove?.()
    if (!move && ![...changes.keys()].some(isAboutEngines)) {
      previewed = null
    } else if (store.state.settings) {
      const { order, rows } = await ask('preview', { changes: Object.fromEntries(changes), move })
      previewed = rows
      if (move) record('order', order)
    }
    store.draw()
  }
  previews = previews.then(next).catch(() => void load())
  return previews
}

watchers.push((before) => {
  const engines = (state) => JSON.stringify([state?.settings, state?.rows])
  if (previewed && engines(before) !== engines(store.state)) preview()
})
addEventListener('beforeunload', (event) => changes.size && event.preventDefault())
