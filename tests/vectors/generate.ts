/**
 * Works out the answers in the vector files with plain big integers, and with none of the project's own code.
 * To add a case, write its inputs in the file and run `node --import tsx tests/vectors/generate.ts`.
 */

import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

const P = 2n ** 64n - 2n ** 32n + 1n;
const METHOD = "By tests/vectors/generate.ts, with plain big integers. Numbers are strings.";

export function niceAnswer({ base, start, size }) {
  const bins = Array(base).fill(0);
  const near_misses = [];
  for (let n = BigInt(start); n < BigInt(start) + BigInt(size); n++) {
    const seen = new Set();
    for (const power of [n ** 2n, n ** 3n]) {
      for (let rest = power; rest > 0n; rest /= BigInt(base)) seen.add(rest % BigInt(base));
    }
    bins[seen.size - 1]++;
    if (10 * seen.size > 9 * base) near_misses.push([String(n), seen.size]);
  }
  return { bins, near_misses };
}

/** They are read from the reference crate, since they are data and can be had from nowhere else. */
function poseidonConstants() {
  const metadata = execFileSync("cargo", ["metadata", "--format-version=1", "--locked"], {
    maxBuffer: Infinity,
  });
  const { manifest_path } = JSON.parse(metadata).packages.find(({ name }) => name === "qp-poseidon-core");
  const source = readFileSync(join(dirname(manifest_path), "src/poseidon2.rs"), "utf8");
  const table = (name) =>
    source
      .match(new RegExp(`const ${name}:[^=]*=([^;]*);`))[1]
      .match(/0x\w+/g)
      .map(BigInt);
  return [
    "INITIAL_EXTERNAL_CONSTANTS",
    "INTERNAL_CONSTANTS",
    "TERMINAL_EXTERNAL_CONSTANTS",
    "MATRIX_DIAG",
  ].map(table);
}

function external(state) {
  const mixed = state.map((_, lane) => {
    const at = (step) => state[lane - (lane % 4) + ((lane + step) % 4)];
    return 2n * at(0) + 3n * at(1) + at(2) + at(3);
  });
  return mixed.map(
    (value, lane) => (value + mixed[lane % 4] + mixed[(lane % 4) + 4] + mixed[(lane % 4) + 8]) % P,
  );
}

function permute(input, [initial, internal, terminal, diagonal]) {
  const fullRounds = (start, constants) =>
    [0, 12, 24, 36].reduce(
      (state, first) => external(state.map((value, lane) => (value + constants[first + lane]) ** 7n % P)),
      start,
    );
  const partialRound = ([head, ...tail], constant) => {
    const state = [(head + constant) ** 7n % P, ...tail];
    const sum = state.reduce((total, value) => total + value);
    return state.map((value, lane) => (value * diagonal[lane] + sum) % P);
  };
  return fullRounds(internal.reduce(partialRound, fullRounds(external(input), initial)), terminal);
}

function hash(message, constants) {
  const elements = Array.from({ length: 24 }, (_, index) => BigInt(message.readUInt32LE(4 * index))).concat(
    1n,
    1n,
  );
  let state = Array(12).fill(0n);
  for (let first = 0; first < elements.length; first += 8) {
    const block = elements.slice(first, first + 8);
    state = permute(
      state.map((value, lane) => value + (block[lane] ?? 0n)),
      constants,
    );
  }
  const output = Buffer.alloc(64);
  for (const [index, value] of [...state.slice(0, 4), ...permute(state, constants).slice(0, 4)].entries()) {
    output.writeBigUInt64LE(value, 8 * index);
  }
  return output.toString("hex");
}

function quantusAnswer({ header, nonce, count, difficulty }, constants) {
  const hashAt = (offset) => {
    const digits = (BigInt(`0x${nonce}`) + BigInt(offset)).toString(16).padStart(128, "0");
    return hash(Buffer.from(header + digits, "hex"), constants);
  };
  const isHit = (offset) => BigInt(`0x${hashAt(offset)}`) < (2n ** 512n - 1n) / BigInt(difficulty);
  return { hash: hashAt(0), hit_offsets: [...Array(count).keys()].filter(isHit) };
}

/** Each file's path, and what it should hold. */
export function generate() {
  const constants = poseidonConstants();
  return Object.entries({ "nice-detailed": niceAnswer, quantus: quantusAnswer }).map(([name, answer]) => {
    const path = `tests/vectors/${name}.json`;
    const lines = JSON.parse(readFileSync(path, "utf8")).cases.map((it) =>
      JSON.stringify({ ...it, ...answer(it, constants) }),
    );
    return [path, `{"method":"${METHOD}","cases":[\n${lines.join(",\n")}\n]}\n`];
  });
}

if (process.argv[1]?.endsWith("generate.ts"))
  for (const [path, text] of generate()) writeFileSync(path, text);
