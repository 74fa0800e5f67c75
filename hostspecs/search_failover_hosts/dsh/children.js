// The two processes of `search-failover` that the bundle keeps: the MCP server and the settings page.
// Each starts on first use, starts again after it dies, and exits when its stdin closes.
import { spawn } from 'node:child_process'
import { createInterface } from 'node:readline'

const STDERR_KEPT_CHARS = 500

function start({ command, env }, args, { onLine, onEnd }) {
  const child = spawn(command, args, { env: { ...process.env, ...env }, windowsHide: true })
  let stderr = ''
  child.on('error', (error) => (stderr = `${error.message}. Run "search-failover install dsh" again.`))
  child.stderr.setEncoding('utf8').on('data', (text) => (stderr = (stderr + text).slice(-STDERR_KEPT_CHARS)))
  child.stdin.on('error', () => {}) // A broken pipe is reported by 'close'.
  child.on('close', () => onEnd(new Error(`search-failover stopped. ${stderr}`.trim())))
  createInterface({ input: child.stdout }).on('line', onLine)
  return child
}

/** One run of the server, spoken to in JSON-RPC. */
class Connection {
  alive = true
  #child
  #pending = new Map()
  #lastId = 0

  constructor(launch) {
    // DSH's own official search is the fallback, so ours would ask DeepSeek a second time.
    this.#child = start(launch, ['--without', 'official'], {
      onLine: (line) => this.#receive(line),
      onEnd: (error) => {
        this.alive = false
        for (const { reject } of this.#pending.values()) reject(error)
      },
    })
    const clientInfo = { name: 'dsh-failover-search', version: '1' }
    this.ready = this.#request('initialize', { protocolVersion: '2025-11-25', capabilities: {}, clientInfo })
      .then(() => this.#send({ method: 'notifications/initialized' }))
  }

  async callTool(params, signal) {
    await this.ready
    signal.throwIfAborted()
    return this.#request('tools/call', params, signal)
  }

  close() {
    this.#child.stdin.end()
  }

  kill() {
    this.alive = false
    this.#child.kill('SIGKILL')
  }

  async #request(method, params, signal) {
    const id = ++this.#lastId
    const reply = Promise.withResolvers()
    const cancel = () => {
      this.#send({ method: 'notifications/cancelled', params: { requestId: id } })
      reply.reject(signal.reason)
    }
    this.#pending.set(id, reply)
    signal?.addEventListener('abort', cancel)
    this.#send({ id, method, params })
    try {
      return await reply.promise
    } finally {
      this.#pending.delete(id)
      signal?.removeEventListener('abort', cancel)
    }
  }

  #send(message) {
    this.#child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`)
  }

  #receive(line) {
    let message
    try {
      message = JSON.parse(line)
    } catch {
      return // A wrapper script's banner must not bring DSH down.
    }
    const reply = this.#pending.get(message?.id)
    if (message?.error) reply?.reject(new Error(message.error.message))
    else if (message?.result) reply?.resolve(message.result)
  }
}

export class Server {
  #launch
  #connection

  constructor(launch) {
    this.#launch = launch
  }

  /** Resolves to the tool's whole reply, or rejects with the reason why there is none. */
  async call(name, args, { signal, smart }) {
    signal.throwIfAborted()
    if (!this.#connection?.alive) this.#connection = new Connection(this.#launch)
    const connection = this.#connection
    const _meta = { 'search-failover/structured': true, ...(smart ? {} : { 'search-failover/smart': false }) }
    const interrupted = Promise.withResolvers()
    const abort = () => interrupted.reject(signal.reason)
    // The server ends every call within its own budget, so one that outlasts the timeout is stuck.
    const timer = setTimeout(() => {
      interrupted.reject(new Error('search-failover did not answer in time.'))
      connection.kill()
    }, this.#launch.timeoutMs)
    signal.addEventListener('abort', abort)
    try {
      const answer = connection.callTool({ name, arguments: args, _meta }, signal)
      const result = await Promise.race([answer, interrupted.promise])
      if (result.isError) throw new Error(result.structuredContent?.meta?.note ?? result.content[0].text)
      return result.structuredContent
    } finally {
      clearTimeout(timer)
      signal.removeEventListener('abort', abort)
    }
  }

  close() {
    this.#connection?.close()
  }
}

export class SettingsPage {
  #launch
  #byOrigin = new Map()

  constructor(launch) {
    this.#launch = launch
  }

  /** The page's address, token included. Only `origin` may frame it. */
  url(origin) {
    if (!this.#byOrigin.has(origin)) {
      const { promise, resolve, reject } = Promise.withResolvers()
      const args = ['ui', '--no-open', '--port', '0', '--exit-with-stdin', `--embed=${origin}`]
      const onEnd = (error) => {
        this.#byOrigin.delete(origin)
        reject(error)
      }
      this.#byOrigin.set(origin, { url: promise, child: start(this.#launch, args, { onLine: resolve, onEnd }) })
    }
    return this.#byOrigin.get(origin).url
  }

  close() {
    for (const { child } of this.#byOrigin.values()) child.stdin.end()
  }
}
