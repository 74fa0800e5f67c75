import { drawAccounts } from './accounts.js'
import { load, store } from './api.js'
import { drawBehaviour } from './behaviour.js'
import { byId, h, redraw } from './dom.js'
import { drawSaveBar } from './draft.js'
import { drawEngines } from './engines.js'
import { otherLanguage, setLanguage, t } from './language.js'
import { drawTrial } from './trial.js'

const LOOK_EVERY_MS = 5000
const address = new URL(location)
const systemDark = matchMedia('(prefers-color-scheme: dark)')

function isDark() {
  const chosen = address.searchParams.get('theme')
  return chosen === 'dark' || (chosen !== 'light' && systemDark.matches)
}

/** Choices live in the address, since storage may be closed to a framed page and the port changes. */
function choose(name, value) {
  address.searchParams.set(name, value)
  history.replaceState(null, '', address)
  applyChoices()
}

function applyChoices() {
  setLanguage((address.searchParams.get('lang') || navigator.language).toLowerCase())
  document.documentElement.dataset.theme = isDark() ? 'dark' : 'light'
  byId('language').textContent = t('otherLanguage')
  byId('language').lang = otherLanguage()
  byId('theme').textContent = t(isDark() ? 'theme.light' : 'theme.dark')
  draw()
}

function drawNotices() {
  const { config = {}, plugin_errors = {} } = store.state?.status ?? {}
  const warnings = [
    ...(store.state?.overrides ?? []).map((source) => t('notice.override', { source })),
    ...Object.entries(plugin_errors).map(([name, problem]) => t('notice.plugin', { name, problem })),
    ...(config.warnings ?? []).filter((warning) => !config.error || !warning.includes(config.error)),
  ]
  redraw(
    byId('notices'),
    [store.failure, config.error].map((text) => text && h('p.notice.bad', {}, text)),
    warnings.map((text) => h('p.notice.warn', {}, text)),
  )
}

function draw() {
  byId('version').textContent = store.state?.status.version ?? ''
  for (const part of [drawNotices, drawTrial, drawAccounts, drawEngines, drawBehaviour, drawSaveBar]) part()
}

async function keepLooking() {
  if (!document.hidden || !store.state) await load()
  setTimeout(keepLooking, LOOK_EVERY_MS)
}

store.onChange = draw
byId('language').addEventListener('click', () => choose('lang', otherLanguage()))
byId('theme').addEventListener('click', () => choose('theme', isDark() ? 'light' : 'dark'))
systemDark.addEventListener('change', applyChoices)
applyChoices()
keepLooking()
