import { drawAccounts } from './accounts.js'
import { ask, load, store } from './api.js'
import { drawBehaviour } from './behaviour.js'
import { drawConnect } from './connect.js'
import { byId, redraw, rememberFocus } from './dom.js'
import { drawEngines } from './engines.js'
import { drawDialog } from './feedback.js'
import { drawHistory } from './history.js'
import { otherLanguage, setLanguage, t } from './language.js'
import { drawSaveBar } from './saving.js'
import { drawTrial } from './trial.js'
import { drawVerdict } from './verdict.js'

const LOOK_EVERY_MS = 5000
const CARDS = [drawVerdict, drawEngines, drawAccounts, drawTrial, drawConnect, drawHistory, drawBehaviour]
const PARTS = [...CARDS, drawSaveBar, drawDialog]
const address = new URL(location)
const root = document.documentElement
const systemDark = matchMedia('(prefers-color-scheme: dark)')
/** What the address asks for wins over what the server remembers. */
const looks = { ...root.dataset, ...Object.fromEntries(address.searchParams) }

const isDark = () => looks.theme === 'dark' || (looks.theme !== 'light' && systemDark.matches)

function choose(name, value) {
  looks[name] = value
  address.searchParams.delete(name)
  history.replaceState(null, '', address)
  byId('toast').replaceChildren()
  ask('looks', { [name]: value }).catch(load)
  applyLooks()
}

function applyLooks() {
  setLanguage((looks.lang || navigator.language).toLowerCase())
  root.dataset.theme = isDark() ? 'dark' : 'light'
  byId('language').textContent = t('otherLanguage')
  byId('language').lang = otherLanguage()
  byId('theme').textContent = t(isDark() ? 'theme.light' : 'theme.dark')
  draw()
}

function draw() {
  const refocus = rememberFocus()
  redraw(byId('version'), store.state?.status.version)
  redraw(byId('alarm'), store.failure?.words)
  for (const part of PARTS) part()
  refocus()
}

async function keepLooking() {
  if (!document.hidden || !store.state) await load()
  setTimeout(keepLooking, LOOK_EVERY_MS)
}

store.draw = draw
byId('language').addEventListener('click', () => choose('lang', otherLanguage()))
byId('theme').addEventListener('click', () => choose('theme', isDark() ? 'light' : 'dark'))
systemDark.addEventListener('change', applyLooks)
// The user may be back from editing a file or topping up an account.
addEventListener('focus', load)
applyLooks()
keepLooking()
