// Values by the names that programs and traces give them.

const CONSTANTS = new Map(
  Object.entries({
    undefined: undefined,
    null: null,
    false: false,
    true: true,
    0: 0,
    "-0": -0,
    NaN: NaN,
    '""': "",
    '"text"': "text",
    "0n": 0n,
  }),
);

/** @type {Record<string, () => any>} */
const KINDS = {
  object: () => ({}),
  error: () => new Error(),
  array: () => [],
  function: () => () => {},
  symbol: () => Symbol(),
  bare: () => Object.create(null),
  inert: () => ({ then: 5 }),
};

export const VALUES = [...CONSTANTS.keys(), ...Object.keys(KINDS)];

export class Values {
  /** @type {Map<string, any>} */
  byName = new Map();

  /** @type {Map<any, string>} */
  names = new Map();

  /** A value keeps its first name. @param {string} name @param {any} value */
  bind(name, value) {
    this.byName.set(name, value);
    if (!this.names.has(value) && (Object(value) === value || typeof value === "symbol")) {
      this.names.set(value, name);
    }
    return value;
  }

  /** @param {string} name */
  get(name) {
    if (this.byName.has(name)) return this.byName.get(name);
    if (CONSTANTS.has(name)) return CONSTANTS.get(name);
    if (Number(name)) return Number(name);
    const make = KINDS[name.replace(/\d+$/, "")];
    if (!make) throw new ReferenceError(`${name} does not exist yet`);
    return this.bind(name, make());
  }
}
