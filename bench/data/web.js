// Page views as a web analytics service keeps them: 30 short fields, signed 64-bit ids, URLs and Cyrillic titles.
import { START } from './logs.js';
import { scramble, times, token, weighted } from './random.js';

const VISITORS = 400_000;
const PAGES = 600_000;
const WORDS = (
  'новости погода купить квартира москва авто видео смотреть онлайн рецепт работа карта фильм цена отзывы каталог ' +
  'доставка расписание музыка спорт Главная Скидки ремонт телефон билеты форум книги игры курс дом сад фото'
).split(' ');
const SECTIONS = ['news', 'catalog', 'video', 'search', 'forum', 'maps', 'auto', 'realty'];
const ENGINES = ['www.findex.example', 'search.mail.example', 'www.lookup.example'];
const SCREENS = weighted({
  '1920,1080': 8,
  '1366,768': 6,
  '390,844': 5,
  '1536,864': 3,
  '412,915': 3,
  '2560,1440': 1,
}).map((size) => size.split(','));
const PHONES = weighted({ '': 44, iPhone: 3, 'Galaxy S24': 1, 'Redmi 13': 1, iPad: 1 });
const LANGUAGES = weighted({ ru: 14, en: 3, uk: 1, kk: 1, tr: 1 });

/** A signed 64-bit integer that no other 32-bit integer shares. */
export const wideId = (integer) => (BigInt(scramble(integer) | 0) << 32n) | BigInt(scramble(~integer));

/** The same words for the same number. */
function phrase(number, count) {
  return times(count, (place) => WORDS[scramble(number * 8 + place) % WORDS.length]).join(' ');
}

const siteOf = (page) => Math.floor(2000 ** (scramble(page) / 2 ** 32));
const urlOf = (page) => `https://site${siteOf(page)}.example/${SECTIONS[page % SECTIONS.length]}/${token(page)}`;

function referrer(random, search) {
  if (search !== '') return `https://${random.pick(ENGINES)}/search?id=${token(random.below(1e6))}`;
  return random.chance(0.4) ? '' : urlOf(random.rank(PAGES));
}

export function webLines(random) {
  let views = 0;
  let time = START;
  return () => {
    time += random.below(2000);
    // A few visitors come very often, and most seldom.
    const visitor = random.chance(0.3) ? random.rank(VISITORS) : random.below(VISITORS);
    const traits = scramble(visitor + VISITORS);
    const page = random.rank(PAGES);
    const search = random.chance(0.15) ? phrase(random.rank(100_000), 3) : '';
    const [width, height] = SCREENS[traits % SCREENS.length];
    const phone = PHONES[traits % PHONES.length];
    const at = new Date(time).toISOString();
    return (
      `{"view_id":${wideId(VISITORS + views++)},"js":${+random.chance(0.9)},"title":"${phrase(page, 2 + (page % 4))}",` +
      `"at":"${at.slice(0, 10)} ${at.slice(11, 19)}","day":"${at.slice(0, 10)}","site":${siteOf(page)},` +
      `"ip":${scramble(traits) | 0},"region":${Math.floor(3000 ** (traits / 2 ** 32))},"visitor":${wideId(visitor)},` +
      `"os":${traits % 11},"browser":${traits % 23},"url":"${urlOf(page)}","referrer":"${referrer(random, search)}",` +
      `"reload":${+random.chance(0.1)},"width":${width},"height":${height},"depth":${traits % 7 ? 24 : 32},` +
      `"mobile":${+(phone !== '')},"phone":"${phone}","source":${random.between(-1, 8)},` +
      `"engine":${search === '' ? 0 : random.rank(30)},"search":"${search}",` +
      `"campaign":${random.chance(0.03) ? random.rank(60) : 0},"lang":"${LANGUAGES[traits % LANGUAGES.length]}",` +
      `"zone":${((traits >>> 8) % 12) * 60 - 180},"link":${+random.chance(0.07)},"download":${+random.chance(0.01)},` +
      `"bounce":${+random.chance(0.3)},"load_ms":${random.rank(9000)},"url_hash":${wideId(~page)}}`
    );
  };
}

const typed = (type, names) => names.split(' ').map((name) => [name, type]);

export const WEB_COLUMNS = Object.fromEntries([
  ...typed('BIGINT', 'view_id visitor url_hash'),
  ...typed('VARCHAR', 'title at day url referrer phone search lang'),
  ...typed('INT', 'site ip region load_ms'),
  ...typed(
    'SMALLINT',
    'js os browser reload width height depth mobile source engine campaign zone link download bounce',
  ),
]);
