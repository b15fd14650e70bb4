-- wrk posts one file. Arguments: the file, and the mean pause of a connection in milliseconds.
function init(args)
  local file = assert(io.open(args[1]))
  wrk.method = "POST"
  wrk.headers["Content-Type"] = "application/json"
  wrk.body = file:read("*a")
  local pause = tonumber(args[2])
  if pause > 0 then
    delay = function() return math.floor(pause * (0.5 + math.random()) + 0.5) end
  end
end

function done(summary, latency)
  local e = summary.errors
  io.write(string.format('\n{"requests":%d,"micros":%d,"errors":%d,"p50":%d,"p99":%d}\n', summary.requests,
    summary.duration, e.connect + e.read + e.write + e.status + e.timeout, latency:percentile(50), latency:percentile(99)))
end
