// The bar that saves or discards the draft, and what happens when the file has changed too.

import { change, load, store, wasMended, watchers } from './api.js'
import { button, byId, h, redraw } from './dom.js'
import { changes, editors, preview, shown } from './draft.js'
import { closeDialog, openDialog, task } from './feedback.js'
import { t } from './language.js'

// The bar stays for a while, so that a second click lands on it and not on what it covers.
const LINGER_MS = { saved: 4000, discarded: 30000 }
/** The fields that the last save was refused for. */
export const refused = new Set()
let failure = null
/** What last became of the draft, and what Undo would bring back. */
let ending = null
let lastEdited = null

function end(how, undo) {
  const mine = (ending = { how, undo })
  setTimeout(() => {
    if (ending !== mine) return
    ending = null
    if (byId('save-bar').contains(document.activeElement)) lastEdited?.focus({ preventScroll: true })
    store.draw()
  }, LINGER_MS[how])
}

async function save() {
  await preview()
  if (!changes.size) return
  const sent = new Map(changes)
  refused.clear()
  failure = null
  try {
    await change('settings', { changes: Object.fromEntries(sent) })
  } catch (error) {
    await load()
    return error.theirs ? settle(error.theirs) : refuse(error)
  }
  for (const [place, saved] of sent) {
    if (changes.get(place) === saved) changes.delete(place)
    else if (changes.has(place)) changes.get(place).was = saved.now
  }
  end('saved')
  await preview()
}

function refuse(error) {
  for (const place of changes.keys()) if (error.places[place] && byId(place)) refused.add(place)
  if (refused.size) byId([...refused][0]).focus()
  else failure = error
}

function discard() {
  if (!changes.size) return
  end('discarded', new Map(changes))
  changes.clear()
  refused.clear()
  failure = null
  preview()
}

function undo() {
  for (const [place, pending] of ending.undo) changes.set(place, pending)
  ending = null
  preview().then(() => byId('save').focus())
}

function spell(place, value) {
  if (Array.isArray(value)) return value.join(' → ')
  return typeof value === 'number' ? shown(place, value) : (value ?? t('conflict.none'))
}

function settle(theirs) {
  const places = Object.keys(theirs)
  const choose = (keepMine) => (event) => {
    // This may be the second half of a double click on Save.
    if (event.detail > 1) return
    for (const place of places) {
      if (keepMine) changes.get(place).was = theirs[place]
      else changes.delete(place)
    }
    closeDialog()
    end('saved')
    byId('save').click()
  }
  const both = (place) => [
    h('h3', {}, t(place)),
    h('dl', {}, h('dt', {}, t('conflict.theirs')), h('dd', {}, spell(place, theirs[place]))),
    h('dl', {}, h('dt', {}, t('conflict.mine')), h('dd', {}, spell(place, changes.get(place)?.now))),
  ]
  openDialog(() => ({
    title: t('conflict.title'),
    body: [h('p', {}, t('conflict.about')), places.map(both)],
    actions: [
      button('', { onclick: choose(false) }, t('conflict.useTheirs')),
      button('primary', { onclick: choose(true) }, t('conflict.useMine')),
    ],
  }))
}

function message() {
  if (!changes.size) return t(ending.how)
  return failure?.words ?? t(refused.size ? 'notSaved' : 'unsaved', { count: changes.size })
}

export function drawSaveBar() {
  byId('save-bar').hidden = !changes.size && !ending
  if (byId('save-bar').hidden) return
  const idle = changes.size ? {} : { 'aria-disabled': true }
  redraw(
    byId('save-bar'),
    h(
      `p.${failure || refused.size ? 'problem' : ''}`,
      { role: 'status' },
      h('span', {}, message()),
      ending?.undo && button('link', { id: 'undo', onclick: undo }, t('undo')),
    ),
    button('', { id: 'discard', onclick: discard, ...idle }, t('discard')),
    button('primary', { ...task('save', save), type: 'submit', form: 'settings', ...idle }, t('save')),
  )
}

editors.push((place) => {
  refused.delete(place)
  ending = failure = null
  lastEdited = document.activeElement
})
watchers.push((before) => {
  if (wasMended(before) || failure?.trouble) failure = null
})
byId('settings').addEventListener('submit', (event) => event.preventDefault())
