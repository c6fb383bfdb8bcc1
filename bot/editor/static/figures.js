// This reads a number as a person types it into a field.

const DECIMAL = /^[-+]?(\d+\.?\d*|\.\d+)$/;
const FRACTION = /^(-?)(?:(\d{1,12}) )?(\d{1,12})\/([1-9]\d{0,11})$/;
const LARGEST = 1e9;

/** Gives {value, figure}. The figure is a fraction's own spelling, and otherwise null. It throws on anything else. */
export function readFigure(typed) {
  const text = typed.replace(/[！-～]/g, (wide) => wide.normalize("NFKC")).replace(/[−ー–]/g, "-").replace(/。/g, ".").trim();
  const [figure = null, sign, whole = 0, above, below] = text.match(FRACTION) ?? [];
  if (!figure && !DECIMAL.test(text)) {
    const remedy = /^-?\d+[,、]\d+$/.test(text) ? `Write ${text.replace(/[,、]/, ".")}, or leave the comma out` : "Write one such as 2.5 or 1/3";
    throw new Error(`'${typed.slice(0, 40)}' is not a number. ${remedy}.`);
  }
  const value = figure ? (sign ? -1 : 1) * (Number(whole) + above / below) : Number(text);
  if (Math.abs(value) > LARGEST) throw new Error(`A number must lie within ±${LARGEST.toLocaleString("en")}.`);
  return { value, figure };
}
