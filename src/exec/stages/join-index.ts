import { canonicalJson } from '../../core/json.js';
import { type Numeric, spelledNumber } from '../../core/number.js';
import { detached, type Value } from '../../core/value.js';
import { numberKey } from '../../functions/operators.js';

/** Items in order of arrival, under keys that match as `==` does: 5 matches "5" and "5.0", which differ. */
export class JoinIndex<Item> {
  private readonly texts = new Map<string, Item[]>();
  private readonly numbers = new Map<Numeric, Item[]>();
  private readonly spelledNumbers = new Map<Numeric, Item[]>();
  private readonly others = new Map<string, Item[]>();

  private placesOf(key: Value): [Map<string | Numeric, Item[]>, string | Numeric][] {
    if (typeof key === 'number' || typeof key === 'bigint') return [[this.numbers, numberKey(key)]];
    if (typeof key !== 'string') return [[this.others, canonicalJson(key)]];
    const number = spelledNumber(key);
    const asText: [Map<string, Item[]>, string] = [this.texts, detached(key)];
    return number === null ? [asText] : [asText, [this.spelledNumbers, numberKey(number)]];
  }

  add(key: Value, item: Item): void {
    for (const [map, name] of this.placesOf(key)) {
      const items = map.get(name);
      if (items) items.push(item);
      else map.set(name, [item]);
    }
  }

  remove(key: Value, item: Item): void {
    for (const [map, name] of this.placesOf(key)) {
      const items = map.get(name) ?? [];
      if (items[0] === item) items.shift();
      else items.splice(items.indexOf(item), 1);
      if (items.length === 0) map.delete(name);
    }
  }

  /** The items under this very key. */
  same(key: Value): readonly Item[] | undefined {
    if (typeof key === 'string') return this.texts.get(key);
    return typeof key === 'number' || typeof key === 'bigint'
      ? this.numbers.get(numberKey(key))
      : this.others.get(canonicalJson(key));
  }

  /** The items under equal keys of the other type: strings for a number, numbers for a string. */
  alike(key: Value): readonly Item[] | undefined {
    if (typeof key === 'number' || typeof key === 'bigint') return this.spelledNumbers.get(numberKey(key));
    const number = typeof key === 'string' && this.numbers.size > 0 ? spelledNumber(key) : null;
    return number === null ? undefined : this.numbers.get(numberKey(number));
  }
}
