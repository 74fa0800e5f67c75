"""All of the gateway's HTTP, and the guard that keeps page requests away from private addresses.

A request starts at an httpx client from `clients`. `routes` picks its proxy, and for a page asks the `guard`,
which judges `addresses`. `pool` then finds or opens a `connection`, unless the request goes through `curl`.
The reply is decoded and limited in `bodies`, and what happened is recorded in the attempt's `trace`.
"""
