// Talks to the server, and holds its latest word on the state of things.

import { say, t } from './language.js'

const token = new URLSearchParams(location.search).get('token')

/** Its words are chosen when they are shown, so that they follow the language. */
class Refusal extends Error {
  constructor({ note, trouble, places = {}, theirs }) {
    super()
    Object.assign(this, { note, trouble, places, theirs })
  }

  get words() {
    return this.note ? say(this.note) : t(`trouble.${this.trouble ?? 'server'}`)
  }
}

export async function ask(action, body = {}, signal = null) {
  const response = await fetch(`api/${action}`, {
    method: 'POST',
    headers: { Authorization: `Bearer ${token}`, 'Content-Type': 'application/json' },
    body: JSON.stringify(body),
    signal,
  }).catch(() => null)
  if (!response || response.status === 401) throw new Refusal({ trouble: response ? 'stale' : 'stopped' })
  if (response.ok) return response.json()
  throw new Refusal(await response.json().catch(() => ({})))
}

export const store = { state: null, failure: null, draw: () => {} }
/** Each is called with the state before, when a new one has come. */
export const watchers = []
let updates = 0

function update(fields) {
  const before = store.state
  updates += 1
  Object.assign(store, fields)
  if (fields.state) for (const watch of watchers) watch(before)
  store.draw()
}

/** Asks for a change, which the server answers with the new state. Aborting `signal` withdraws the request. */
export async function change(action, body, signal) {
  const state = await ask(action, body, signal)
  update({ state, failure: null })
  return state
}

export async function load() {
  const before = updates
  const fields = await ask('state').then(
    (state) => ({ state, failure: null }),
    (failure) => ({ failure }),
  )
  // A routine look that was overtaken by a change is out of date.
  if (updates === before) update(fields)
}

export const providerNamed = (name) => store.state.status.providers.find((provider) => provider.name === name)

/** Whether this update ended a mistake in a file, which makes any message about it stale. */
export const wasMended = (before) => Boolean(before?.status.config.mistake) && !store.state.status.config.mistake
