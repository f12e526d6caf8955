-- Redis keeps the earlier writes of a script that fails, and its errors name no key and no right. So Script.java sends
-- each redis.call through checked_read or checked_write, with its line, and fills in the lists of types and commands.

-- For each of KEYS, what TYPE must say. The type of a prefix is that of the keys that are built from it.
local function key_types() return { $KEY_TYPES } end

local function is_prefix(key) return string.sub(key, -1) == ':' end

local function wrong_type(key, found, wanted)
  if found == 'none' or found == wanted or wanted == 'any' then return nil end
  return 'the key ' .. key .. ' is a ' .. found .. ' and must be a ' .. wanted .. '. Delete or rename it'
end

local function wanted_type(key)
  for i, wanted in ipairs(key_types()) do
    if key == KEYS[i] or (is_prefix(KEYS[i]) and string.sub(key, 1, #KEYS[i]) == KEYS[i]) then return wanted end
  end
end

-- Only an answer of false is a missing right: newer servers raise an error when the command lacks its arguments.
local function may_run(...) return select(2, pcall(redis.acl_check_cmd, ...)) ~= false end

local function check_right(command, ...)
  if may_run(command, ...) then return end
  local has_subcommand = command == 'XGROUP' or command == 'XINFO'
  error({ err = 'NOPERM it may not run ' .. command .. (has_subcommand and ' ' .. (...) or '') })
end

-- Raises a command's error again, with the key, the right or the line that is at fault.
local function raise(failure, line, command, ...)
  local words = { ... }
  for _, key in ipairs(words) do
    if wanted_type(tostring(key)) and redis.acl_check_cmd('EXISTS', KEYS[1]) and not redis.acl_check_cmd('EXISTS', key) then
      error({ err = 'NOPERM it may not use the key ' .. key })
    end
  end
  check_right(command, ...)
  if string.match(failure.err, '^WRONGTYPE') then
    for _, key in ipairs(words) do
      local wanted = wanted_type(tostring(key))
      local fault = wanted and wrong_type(key, redis.pcall('TYPE', key).ok or 'key of another type', wanted)
      if fault then error({ err = 'WRONGTYPE ' .. fault }) end
    end
  elseif not string.match(failure.err, '^ERR') then
    error(failure)
  end
  error({ err = 'ERR user_script:' .. line .. ': ' .. command .. ': ' .. failure.err })
end

local function checked_read(line, ...)
  local answer = redis.pcall(...)
  if type(answer) == 'table' and answer.err then raise(answer, line, ...) end
  return answer
end

local function check_type(key, wanted)
  local fault = wrong_type(key, redis.call('TYPE', key).ok, wanted)
  if fault then error({ err = 'WRONGTYPE ' .. fault }) end
end

local is_checked = false
local function check_types_and_rights()
  -- An agent's user may run each command on only some of the keys.
  local function check_right_to_some_key(words)
    local last = #words + 1
    for _, key in ipairs(KEYS) do
      words[last] = key
      if may_run(unpack(words)) then return end
    end
    check_right(unpack(words))
  end
  for i, wanted in ipairs(key_types()) do
    if wanted ~= 'any' and not is_prefix(KEYS[i]) then check_type(KEYS[i], wanted) end
  end
  for _, words in ipairs({ $COMMANDS }) do check_right_to_some_key(words) end
  is_checked = true
end

-- A run that writes nothing, such as an idle claim, pays for none of these checks.
local function checked_write(line, ...)
  if not is_checked then check_types_and_rights() end
  return checked_read(line, ...)
end
