// The client's three rules. With an amount, this confirms a new send; either way it finishes the saved ones.
import { randomUUID } from "node:crypto";
import { mkdir, open, readdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import createClient from "openapi-fetch";
import type { components, paths } from "./api.js";

type Send = { key: string; customer: string; body: components["schemas"]["SendRequest"] };

const api = createClient<paths>({
  baseUrl: process.env.API_URL ?? "http://127.0.0.1:8080",
  headers: { Authorization: `Bearer ${process.env.API_KEY}` },
  redirect: "error",
});

// Rules 1 and 3: the only place that makes a key, and the key is on disk before any request.
async function confirm(customer: string, body: Send["body"]) {
  const send: Send = { key: randomUUID(), customer, body };
  await writeFile(`sends/${send.key}.draft`, JSON.stringify(send), { mode: 0o600, flush: true });
  await rename(`sends/${send.key}.draft`, `sends/${send.key}.json`);
  await flushDirectory();
}

async function settle(send: Send, outcome: string) {
  await rm(`sends/${send.key}.json`, { force: true });
  await flushDirectory();
  return outcome;
}

async function flushDirectory() {
  if (process.platform === "win32") return;
  const directory = await open("sends");
  await directory.sync().finally(() => directory.close());
}

// Rule 2: every attempt, in this run or a later one, has the saved key and body.
async function finish(send: Send): Promise<string> {
  const params = { header: { "Idempotency-Key": send.key, "X-Customer-Id": send.customer } };
  const options = () => ({ params, signal: AbortSignal.timeout(15_000) });
  for (let attempt = 0; attempt < 5; attempt++) {
    const answer = await api.POST("/v1/transfers", { ...options(), body: send.body }).catch(() => undefined);
    if (answer?.response.status === 202 && answer.data?.id) return settle(send, `sent as ${answer.data.id}`);

    // A proxy's error is not Sendonce's, and a 401, 403 or 429 says nothing of an earlier attempt.
    const ours = answer?.response.headers.get("Content-Type") === "application/problem+json";
    const problem = ours && answer.error?.error ? answer.error : undefined;
    if (problem?.status === 401 || problem?.status === 403) return `unknown, and still saved: ${problem.detail}`;
    if (problem?.error === "customer_not_found" || (problem?.status === 422 && problem.error !== "idempotency_key_reused")) {
      return settle(send, `refused: ${problem.detail}`);
    }
    if (problem?.error === "invalid_request") {
      // This answer is not stored under the key, so close the key to be certain.
      const closed = (await api.POST("/v1/transfers/abandon", options()).catch(() => undefined))?.data;
      if (closed?.transfer) return settle(send, `sent as ${closed.transfer.id}`);
      if (closed?.sent === false) return settle(send, `refused: ${problem.detail}`);
    }
    const told = Number(answer?.response.headers.get("Retry-After")) || 0;
    await sleep(1000 * told + 250 * 2 ** attempt * (0.5 + Math.random()));
  }
  return "unknown, and still saved: run this again with no amount";
}

await mkdir("sends", { recursive: true, mode: 0o700 });
const amount = process.argv[2];
if (amount) await confirm("alice", { recipientId: "r1", amountMinor: Number(amount), currency: "USD" });
for (const file of (await readdir("sends")).filter((name) => name.endsWith(".json"))) {
  const send: Send = JSON.parse(await readFile(`sends/${file}`, "utf8"));
  console.log(`${send.body.amountMinor}: ${await finish(send)}`);
}
