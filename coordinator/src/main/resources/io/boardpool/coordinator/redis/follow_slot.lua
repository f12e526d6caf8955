#!lua flags=allow-oom
-- Says whether the board is bound to this server, and binds it if the caller has found that its slot has moved here.
-- Safe to repeat.
-- A (all or none): former and server (the two ids), stable_since (ms; neither has failed over since then)
-- Reply: bound {server} | unbound {server, former, replication_id (of the server that the board last joined)}
--#include membership/identity

local meta = hash(K.meta)
if not meta.run_id or meta.run_id == SERVER or meta.format ~= FORMAT then return reply('bound', { server = SERVER }) end

local moved = A.former == meta.run_id and A.server == SERVER and tonumber(A.stable_since) < (tonumber(meta.written_ms) or 0)
if not moved then return reply('unbound', { server = SERVER, former = meta.run_id, replication_id = meta.replication_id }) end
store(K.meta, { run_id = SERVER, written_ms = now })
return reply('bound', { server = SERVER })
