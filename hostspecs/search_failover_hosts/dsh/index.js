// The host half. It wraps tool dispatch instead of replacing DSH's providers, so that nothing of DSH's
// is left pointing at the bundle once it is disabled or removed.
//
// What the bundle depends on, under `packages/` in deepseek-ai/deepseek-harness:
//   core/tools: the `tools/execute` hook, returning a `value` from it, and `tools.get`
//   web/tool-web: the two tools' arguments and results
//   client/connection: `connection.fetch.register` and `connection.rpc.call`, for the switch and the settings
//   client/ui-conversation, client/ui-plugin-manager: the slots `conversation.input.left`, `plugins.bundle.config`
//   boot/app-boot: the display name in `locale/*.json`
import { createRequire } from 'node:module'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'

import { Server, SettingsPage } from './children.js'
import { Switches } from './switches.js'
import { webFetch, webSearch } from './tools.js'

export const name = 'failover-search'
export const inject = ['tools']

const WEB_TOOLS = '@deepseek-ai/dsh-tool-web'
const TAKEN_OVER = new Map([['web_search', webSearch], ['web_fetch', webFetch]])

export function apply(ctx, launch) {
  const server = new Server(launch)
  const settings = new SettingsPage(launch)
  const switches = new Switches(
    join(process.env.DSH_HOME || join(homedir(), '.dsh'), name, 'switches'),
    (id) => ctx.get('sessions')?.get(id)?.header.parentSession,
  )
  ctx.effect(() => () => {
    server.close()
    settings.close()
  })

  const dispatch = (exec, next) => {
    const takeOver = TAKEN_OVER.get(exec.name)
    if (!takeOver || !ctx.tools.get(exec.name, exec.agent)) return next()
    const smart = switches.isOn(exec.agent?.session.id)
    if (exec.name === 'web_search' && !smart) return next()
    return takeOver(exec, next, (tool, args) => server.call(tool, args, { signal: exec.signal, smart }))
  }
  // Outside DSH's timeout, so that whichever side is asked second still has its whole budget.
  ctx.on('tools/execute', dispatch, { prepend: true })

  const endpoints = {
    switch({ sessionId, on }) {
      if (on !== undefined) switches.set(sessionId, on)
      return switches.isOn(sessionId)
    },
    settings: ({ origin }) => settings.url(origin),
  }
  ctx.inject(['connection'], (connected) => serve(connected, endpoints))
  ctx.inject(['web', 'systemPrompt'], offerWebFetch)
}

/** Answers the browser half's calls with `{answer}` or `{problem}`. */
function serve(ctx, endpoints) {
  const handle = async (endpoint, payload) => {
    try {
      return { ok: true, value: { answer: await endpoints[endpoint](payload) } }
    } catch (error) {
      return { ok: true, value: { problem: error.message } }
    }
  }
  if (!ctx.connection.fetch?.register) {
    ctx.inject(['webServer'], (web) => void web.connection.rpc.handle(`/${name}`, handle, { authority: 'loopback' }))
    return
  }
  // From 0.1.5, `rpc.handle` throws for a plugin. These routes replace it, behind DSH's own sign-in.
  for (const endpoint of Object.keys(endpoints)) {
    ctx.connection.fetch.register({
      path: `/api/${name}/${endpoint}`,
      methods: ['POST'],
      requestBody: 'buffered',
      async fetch(request) {
        const { rpcId, payload } = await request.json()
        return Response.json({ type: 'server-response', rpcId, result: await handle(endpoint, payload) })
      },
    })
  }
}

/** Before 0.1.5 DSH had no fetcher and left `web_fetch` off. From then on, off is the user's choice. */
async function offerWebFetch(ctx) {
  let tools
  try {
    const require = createRequire(ctx.baseUrl)
    if (!/^0\.1\.[0-4]\b/.test(require(`${WEB_TOOLS}/package.json`).version)) return
    tools = await import(pathToFileURL(require.resolve(WEB_TOOLS)))
  } catch {
    return // The packages are laid out as in no version that needs this.
  }
  // Not before an agent exists: a row of the user's may still register the tool, and a duplicate stops DSH.
  ctx.on('agent/created', () => {
    if (ctx.tools.get('web_fetch')) return
    tools.applyWebFetchTool(ctx, tools.DEFAULT_WEB_TOOL_TIMEOUT_MS, tools.DEFAULT_FETCH_MAX_OUTPUT_CHARS)
  })
}
