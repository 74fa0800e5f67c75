// A stand-in for the services of DSH 0.1.7 and later. It joins the bundle's two halves,
// flips the switch, and prints what a user would see.
const bundle = process.argv[2]
const routes = new Map()
const host = {
  effect() {},
  on() {},
  get() {},
  inject: (services, use) => services.join() === 'connection' && use(host),
  connection: { fetch: { register: (route) => routes.set(route.path, route) } },
}
;(await import(`${bundle}/index.js`)).apply(host, {})

async function call(channel, method, payload) {
  const body = JSON.stringify({ type: 'client-request', rpcId: 'r', method, payload })
  const route = routes.get(`${channel}/${method}`)
  const reply = await (await route.fetch(new Request('http://localhost', { method: route.methods[0], body }))).json()
  if (reply.type !== 'server-response' || reply.rpcId !== 'r') throw new Error('bad envelope')
  return reply.result
}

let state = {}
const react = {
  createElement: (type, props) => (typeof type === 'function' ? type(props) : props),
  useState: () => [state, (next) => (state = next)],
  useEffect() {},
}
const seats = new Map()
const slots = {
  inject: (_seat, mount) => mount(),
  register({ name }, component) {
    seats.set(name, component)
    return () => seats.delete(name)
  },
}
globalThis.document = { documentElement: { lang: 'en' } }
globalThis.window = {
  __ModuleLoader__: { load: ({ factory }) => factory(() => react).apply({ slots, connection: { rpc: { call } } }) },
}
await import(`${bundle}/client.js`)

const button = () => seats.get('conversation.input.left')({ sessionId: 's' })
const before = button()
await before.onClick()
console.log(JSON.stringify({ seats: [...seats.keys()], switch: [before['aria-checked'], button()['aria-checked']] }))
