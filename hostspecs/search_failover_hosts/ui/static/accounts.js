// The list of accounts.

import { confirmDelete, editAccount } from './account-dialogs.js'
import { ask, load, store } from './api.js'
import { byId, h, iconButton, oneAtATime, redraw, toast } from './dom.js'
import { t } from './language.js'
import { mainRole, stateChip, usageOf } from './usage.js'

async function copyKey(account) {
  // Handing over a promise keeps the click's permission to copy while the key is fetched.
  const key = ask('accounts/reveal', account).then(({ key }) => new Blob([key], { type: 'text/plain' }))
  try {
    await Promise.all([key, navigator.clipboard.write([new ClipboardItem({ 'text/plain': key })])])
    toast(t('account.copied', account))
  } catch {
    toast(t('account.notCopied', account))
  }
}

function actions(account) {
  const handlers = { copy: copyKey, edit: editAccount, delete: confirmDelete }
  return Object.entries(handlers).map(([action, handle]) =>
    iconButton(action, t(`account.${action}Named`, account), {
      id: `${action}-${account.engine}-${encodeURIComponent(account.label)}`,
      onclick: () => handle(account),
    }),
  )
}

function row(provider, account) {
  const { label, origin } = account
  const source = origin === 'environment' ? provider.credential_env : t('account.inConfig')
  return h(
    'li.account',
    {},
    h(
      'div.who',
      {},
      h('p', {}, h('b', {}, provider.name), ' ', h('span', {}, label)),
      stateChip(account.state === 'active' || !provider.in_chain ? mainRole(provider) : account),
    ),
    usageOf(provider, account),
    origin === 'file'
      ? h('div.tools', {}, actions({ engine: provider.name, label }))
      : h('div.tools.hint', { title: t('account.elsewhere', { source }) }, t(`origin.${origin}`)),
  )
}

export function drawAccounts() {
  const rows = store.state?.status.providers.flatMap((provider) =>
    provider.accounts.filter(({ origin }) => origin !== 'keyless').map((account) => row(provider, account)),
  )
  const nothing = rows ? 'accounts.none' : store.failure ? 'accounts.failed' : 'loading'
  redraw(byId('accounts'), rows?.length ? h('ul.rows', {}, rows) : h('p.empty', {}, t(nothing)))
  byId('add').disabled = !store.state
}

byId('refresh').addEventListener('click', oneAtATime(byId('refresh'), () => load('refresh')))
byId('add').addEventListener('click', () => editAccount(null))
