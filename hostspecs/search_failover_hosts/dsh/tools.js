// Translates between DSH's two web tools and ours. `ours(tool, args)` asks the server; `next()` runs DSH's own.

// DSH's own defaults.
const MAX_QUERIES = 10
const MAX_MERGED_SOURCES = 10
const PAGE_CHARS = 100000

const QUERIES_A_CALL = 5
const GONE = [404, 410]

const isText = (value) => typeof value === 'string' && value.trim() !== ''
const success = (value) => ({ isError: false, content: [], value })
const joined = (notes) => notes.filter(Boolean).join('\n\n')

export async function webSearch({ arguments: args, signal }, next, ours) {
  const asked = args?.queries
  // Bad arguments go on to DSH, which has its own message for them.
  if (!Array.isArray(asked) || !asked.length || asked.length > MAX_QUERIES || !asked.every(isText)) return next()
  const calls = inCalls([...new Set(asked)])
  const outcomes = await Promise.allSettled(calls.map((call) => ours('search', call)))
  signal.throwIfAborted()

  const replies = outcomes.flatMap((outcome) => outcome.value ?? [])
  const failure = outcomes.find((outcome) => outcome.status === 'rejected')?.reason
  if (failure && !replies.some((reply) => reply.results.length)) return officialSearch(next, failure)

  const sources = [...new Map(replies.flatMap((reply) => reply.results).map((it) => [it.url, it])).values()]
  const notes = outcomes.map(({ value, reason }) => reason?.message ?? value.meta.note)
  // DSH says "No results found." only when there is no content.
  const content = joined([!sources.length && 'No results found.', ...new Set(notes)])
  return success({
    ...(content && { content }),
    sources: sources.map(toSource),
    truncated: replies.some((reply) => reply.meta.truncated),
  })
}

/** The server merges the queries of one call. If there are too many, two calls share the limit on results. */
function inCalls(queries) {
  if (queries.length === 1) return [{ query: queries[0] }]
  const half = Math.ceil(queries.length / 2)
  const groups = queries.length > QUERIES_A_CALL ? [queries.slice(0, half), queries.slice(half)] : [queries]
  const max_results = MAX_MERGED_SOURCES / groups.length
  return groups.map(([query, ...more_queries]) => ({ query, more_queries, max_results }))
}

async function officialSearch(next, failure) {
  const official = await next()
  if (official.isError) throw new Error(`${failure.message}\nOfficial search failed too: ${official.error.message}`)
  const note = `This answer is from official search. Failover Search, asked first, said: ${failure.message}`
  return success({ ...official.value, content: joined([official.value.content, note]) })
}

/** DSH rejects a field that is present but null or undefined. */
function toSource({ url, title, snippet, publishedDate }) {
  return { url, title, ...(snippet && { snippet }), ...(publishedDate && { publishedAt: publishedDate }) }
}

export async function webFetch({ arguments: args, signal }, next, ours) {
  const own = await next()
  const status = own.value?.statusCode
  if (signal.aborted || !isText(args?.url) || status < 400 || GONE.includes(status)) return own
  try {
    const page = await ours('fetch', { url: args.url, max_length: PAGE_CHARS })
    return success({
      url: page.url,
      statusCode: 200,
      body: { kind: 'text', content: joined([page.meta.note && `Note: ${page.meta.note}`, page.content]) },
      truncated: Boolean(page.next_start_index),
    })
  } catch (error) {
    signal.throwIfAborted()
    if (own.error?.info?.code === 'WEB_PROVIDER_UNAVAILABLE') throw error
    throw new Error(`${error.message}\nDSH's own fetcher failed too: ${own.error?.message ?? `HTTP ${status}`}`)
  }
}
