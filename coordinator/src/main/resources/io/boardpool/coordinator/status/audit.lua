-- Records what an operator has done. Call it after the act. It cannot fail, so a broken stream never keeps an operator from
-- acting; the status reports a key of the wrong type.
--#include redis/iso
--#any type audit

local AUDIT_ENTRIES, AUDIT_FIELD_BYTES = 10000, 512

-- One line, cut between two characters.
local function audit_text(text)
  text = tostring(text or '')
  if #text > AUDIT_FIELD_BYTES then
    text = string.gsub(string.sub(text, 1, AUDIT_FIELD_BYTES), '[\192-\255][\128-\191]*$', '') .. '...'
  end
  return (string.gsub(text, '[%z\1-\31\127]', ' '))
end

-- `by` is the way in, with the address or the user if that is known. `subject` and `detail` may be nil.
local function audit(by, action, subject, detail)
  redis.pcall('XADD', K.audit, 'MAXLEN', AUDIT_ENTRIES, '*', 'time', iso(now), 'by', audit_text(by), 'action', action,
    'subject', audit_text(subject), 'detail', audit_text(detail))
end
