-- wrk posts one file. Arguments: the file, the number of connections, and their mean pause in milliseconds.
local unstarted, pause

function init(args)
  local file = assert(io.open(args[1]))
  wrk.method = "POST"
  wrk.headers["Content-Type"] = "application/json"
  wrk.body = file:read("*a")
  unstarted, pause = tonumber(args[2]), tonumber(args[3])
end

-- Nothing is sent in the first second, so that no request waits behind the other connections' handshakes.
function delay()
  local wait = math.floor(pause * (0.5 + math.random()) + 0.5)
  if unstarted > 0 then
    unstarted = unstarted - 1
    return 1000 + wait
  end
  return wait
end

function done(summary, latency)
  local e = summary.errors
  io.write(string.format('\n{"requests":%d,"micros":%d,"errors":%d,"p50":%d,"p99":%d}\n', summary.requests,
    summary.duration, e.connect + e.read + e.write + e.status + e.timeout, latency:percentile(50), latency:percentile(99)))
end
