const assert = require('node:assert/strict')
const { tavily } = require('@tavily/core')

const { ADDRESS, TOKEN, SITE, LONG_PAGE } = process.env
const urls = ['long', 'short', 'gone'].map((name) => `${SITE}/${name}`)

async function main() {
  const client = tavily({ apiKey: TOKEN, apiBaseURL: `${ADDRESS}/tavily` })
  const { results } = await client.search('tides', { includeRawContent: 'markdown' })
  assert.deepEqual(results.map((result) => result.url), urls)
  assert.equal(results[0].rawContent, LONG_PAGE)
  const pages = await client.extract(urls)
  assert.equal(pages.results[0].rawContent, LONG_PAGE)
  assert.deepEqual(pages.failedResults.map((failure) => failure.url), urls.slice(2))
  await assert.rejects(client.search('doomed'), /The search failed/)
}

main()
