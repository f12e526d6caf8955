-- `open` orders the posts of `unfinished` and `attention` by age, once for the pool and once for each agent, so that a
-- listing reads only what it returns. Its members sort as text, and read "SCOPE SORTABLE_ID".
-- Workers of the first release do not keep it. Their admissions show in its size, and their results in `open:through`.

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

local function last_result() return (redis.call('XREVRANGE', K.results, '+', '-', 'COUNT', 1)[1] or { '' })[1] end

local function index_has_seen_all_results() return (redis.call('GET', K.open_through) or '') == last_result() end

local function note_indexed(result) redis.call('SET', K.open_through, result, 'PX', 7 * 86400000) end
