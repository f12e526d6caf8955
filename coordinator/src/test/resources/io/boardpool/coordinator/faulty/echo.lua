#!lua flags=no-writes
-- Answers with the verdict in its list, and with its named arguments as fields.

return reply(ARGV[REST], A)
