local BACKOFF = { GET = K.backoff_get, POST = K.backoff_post }
