library(httr2)

api <- request(Sys.getenv("WHATIF_URL", "http://127.0.0.1:8000")) |>
  req_headers(Prefer = "wait=120", `X-API-Key` = Sys.getenv("WHATIF_API_KEY")) |>
  req_error(body = \(reply) resp_body_json(reply, check_type = FALSE)$detail)

lift <- list(op = "remove", policy = "masks", start = "2021-05-01")
answer <- api |> req_url_path("/v1/scenarios") |>
  req_body_json(list(model = "demo", edits = list(lift), end = "2021-06-11")) |>
  req_perform() |> resp_body_json()
writeLines(c(answer$summary$cases$sentence, vapply(answer$cautions, \(one) one$text, "")))

csv <- api |> req_url_path("/v1/scenarios", answer$id, "table") |> req_perform() |> resp_body_string()
# Left to guess, R would read the region 06 as 6, and NA (Namibia) as missing.
types <- c(region = "character", date = "Date", forecast = "logical", estimated = "logical")
rows <- read.csv(text = csv, colClasses = types, na.strings = "")
tail(rows[c("region", "date", "outcome", "baseline", "scenario", "effect", "forecast")])
