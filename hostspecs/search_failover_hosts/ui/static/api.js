// Talks to the server, and holds its latest word on the state of things.

import { t } from './language.js'

const token = new URLSearchParams(location.search).get('token')

class Refusal extends Error {
  constructor({ message, mistakes = {} }) {
    super(message)
    this.mistakes = mistakes
  }
}

export async function ask(action, body = {}) {
  const response = await fetch(`api/${action}`, {
    method: 'POST',
    headers: { Authorization: `Bearer ${token}`, 'Content-Type': 'application/json' },
    body: JSON.stringify(body),
  }).catch(() => null)
  if (!response || response.status === 401) throw new Refusal({ message: t('notice.gone') })
  if (response.ok) return response.json()
  throw new Refusal(await response.json().catch(() => ({ message: `HTTP ${response.status}` })))
}

export const store = { state: null, failure: null, onChange: () => {} }
let updates = 0

function update(fields) {
  updates += 1
  Object.assign(store, fields)
  store.onChange()
}

/** Asks for a change, which the server answers with the new state. */
export async function change(action, body) {
  update({ state: await ask(action, body), failure: null })
}

export async function load(action = 'state') {
  const before = updates
  const fields = await ask(action).then(
    (state) => ({ state, failure: null }),
    (error) => ({ failure: error.message }),
  )
  // A routine look that was overtaken by a change is out of date.
  if (action !== 'state' || updates === before) update(fields)
}
