// Settings that were changed and not yet saved. Only these are sent, each with the value that it replaces.

import { change, load, store } from './api.js'
import { byId, oneAtATime, toast } from './dom.js'
import { t } from './language.js'

const changes = new Map()
/** Why the last save was refused: by place where the fault is in a changed setting, else in words. */
const mistakes = new Map()
let failure = ''

const saved = (place) => store.state.settings[place]

export const valueOf = (place) => (changes.has(place) ? changes.get(place).now : saved(place))

export const mistakeAt = (place) => mistakes.get(place)

export function edit(place, now) {
  const was = changes.get(place)?.was ?? saved(place)
  if (JSON.stringify(now) === JSON.stringify(saved(place))) changes.delete(place)
  else changes.set(place, { was, now })
  mistakes.delete(place)
  store.onChange()
}

async function save() {
  const sent = new Map(changes)
  mistakes.clear()
  failure = ''
  try {
    await change('settings', { changes: Object.fromEntries(sent) })
    for (const place of sent.keys()) {
      if (changes.get(place) === sent.get(place)) changes.delete(place)
    }
    toast(t('saved'))
  } catch (error) {
    await load()
    for (const [place, pending] of changes) {
      if (!error.mistakes[place]) continue
      mistakes.set(place, error.mistakes[place])
      // The user is now told of any edit made elsewhere, so the next save may replace it.
      pending.was = store.state.settings?.[place] ?? pending.was
    }
    if (!mistakes.size) failure = error.message
  }
  store.onChange()
  byId('settings').querySelector('[aria-invalid=true]')?.focus()
}

function discard() {
  changes.clear()
  mistakes.clear()
  failure = ''
  store.onChange()
}

export function drawSaveBar() {
  byId('save-bar').hidden = !changes.size
  byId('save-note').textContent = mistakes.size ? t('notSaved') : failure || t('unsaved')
}

byId('settings').addEventListener('submit', oneAtATime(byId('save'), save))
byId('discard').addEventListener('click', discard)
addEventListener('beforeunload', (event) => changes.size && event.preventDefault())
