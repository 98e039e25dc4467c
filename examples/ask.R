library(httr2)

api <- request(Sys.getenv("WHATIF_URL", "http://127.0.0.1:8000")) |> req_headers(Prefer = "wait=120")
lift <- list(op = "remove", policy = "masks", start = "2021-05-01")
answer <- api |> req_url_path("/v1/scenarios") |>
  req_body_json(list(model = "demo", edits = list(lift), end = "2021-06-11")) |>
  req_perform() |> resp_body_json()
cat(answer$summary$cases$sentence, "\n")
csv <- api |> req_url_path("/v1/scenarios", answer$id, "table") |> req_perform() |> resp_body_string()
head(read.csv(text = csv))
