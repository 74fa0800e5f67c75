// Adding, editing and deleting an account.

import { change, store } from './api.js'
import { byId, link, oneAtATime, redraw, showProblem, toast } from './dom.js'
import { refusal, t } from './language.js'

const FIELDS = ['engine', 'label', 'key']
/** The `{engine, label}` that the open dialog is about; null for a new account. */
let subject = null

function showProblems({ mistakes = {}, message = '' } = {}) {
  for (const field of FIELDS) showProblem(field, refusal(mistakes[field] ?? ''))
  const wrong = FIELDS.find((field) => mistakes[field])
  byId('account-problem').textContent = wrong ? '' : message
  if (wrong) byId(wrong).focus()
}

function drawKeyHint() {
  const engine = byId('engine').value
  const url = store.state.engines[engine]?.key_url
  redraw(byId('key-hint'), subject ? t('account.blankKeeps') : url && link(url, t('account.getKey', { engine })))
}

export function editAccount(account, engine = account?.engine) {
  subject = account
  const names = Object.keys(store.state.engines).filter((name) => store.state.engines[name].takes_key)
  byId('engine').replaceChildren(...names.map((name) => new Option(name, name, false, name === engine)))
  byId('engine').disabled = Boolean(account)
  byId('label').value = account?.label ?? ''
  byId('label').placeholder = account ? '' : t('account.labelExample')
  byId('account-title').textContent = t(account ? 'account.edit' : 'accounts.add')
  drawKeyHint()
  showProblems()
  byId('account-dialog').showModal()
}

async function saveAccount() {
  const [engine, label, key] = FIELDS.map((field) => byId(field).value)
  try {
    if (subject) await change('accounts/edit', { ...subject, new_label: label, key })
    else await change('accounts/add', { engine, label, key })
  } catch (error) {
    return showProblems(error)
  }
  byId('account-dialog').close()
  const off = store.state.settings && !store.state.settings.providers.includes(engine)
  toast(t(off ? 'account.savedButOff' : 'saved', { engine }))
}

export function confirmDelete(account) {
  subject = account
  byId('delete-title').textContent = t('account.deleteNamed', account)
  byId('delete-problem').textContent = ''
  byId('delete-dialog').showModal()
}

async function deleteAccount() {
  try {
    await change('accounts/remove', subject)
  } catch (error) {
    byId('delete-problem').textContent = error.message
    return
  }
  byId('delete-dialog').close()
  byId('add').focus()
  toast(t('account.deleted', subject))
}

byId('engine').addEventListener('change', drawKeyHint)
byId('account').addEventListener('submit', oneAtATime(byId('account-save'), saveAccount))
byId('account-dialog').addEventListener('close', () => (byId('key').value = ''))
byId('delete').addEventListener('click', oneAtATime(byId('delete'), deleteAccount))
for (const button of document.querySelectorAll('[data-closes]')) {
  button.addEventListener('click', () => button.closest('dialog').close())
}
