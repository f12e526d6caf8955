-- The index `open` orders the posts of `unfinished` and `attention` by age, once for the board and once for each agent,
-- so that a listing reads only what it returns. Its members sort as text, and read "SCOPE SORTABLE_ID".
-- Workers of release 0.1.0 do not update it. After their admissions its size is wrong, and after their results
-- `open:through` is not the last entry of `results`.
--#include outbox/states

local function scope_of(agent) return agent and string.sub(redis.sha1hex(agent), 1, 16) .. ' ' or '* ' end

-- A letter for its length goes before each number, so that the order of the text is that of the numbers.
local function sortable(id)
  return (string.gsub(id, '%d+', function(digits) return string.char(96 + #digits) .. digits end))
end

local function id_of(member) return (string.gsub(string.match(member, '%S+$'), '%l', '')) end

local function add_to_index(id, agent)
  redis.call('ZADD', K.open, 0, scope_of() .. sortable(id), 0, scope_of(agent) .. sortable(id))
end

local function remove_from_index(id, agent)
  redis.call('ZREM', K.open, scope_of() .. sortable(id), scope_of(agent) .. sortable(id))
end

local function last_result_entry() return (redis.call('XREVRANGE', K.results, '+', '-', 'COUNT', 1)[1] or { '' })[1] end

local function index_has_seen_all_results() return (redis.call('GET', K.open_through) or '') == last_result_entry() end

local function set_indexed_through(entry) redis.call('SET', K.open_through, entry, 'PX', 7 * DAY) end
