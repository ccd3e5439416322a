// What "Try an example" fills in, by tab and mode. All of the numbers are made up.
const cells = (rows) => ["# Made-up data", ...rows.trim().split(/\s+/)].join("\n");

const TORTOISES = cells(`
  length,mass,island 29.6,10.7,South 34.5,10.8,North 28.2,7.4,West 31.8,10.0,South
  32.5,7.9,North 36.0,12.2,South 32.3,10.1,North 27.8,8.6,North 32.9,10.4,South 28.8,9.4,South
  25.8,4.7,North 31.1,8.7,South 21.4,3.3,North 27.5,6.1,North 23.2,5.5,North 33.2,10.5,North
  26.3,7.6,West 32.4,10.0,South 31.7,11.5,North 28.6,7.2,West`);
const SCHOOLS = cells(`
  spring,autumn 58,67 52,33 52,59 64,62 86,64 58,52 55,53 50,54 74,64 76,80 62,70 47,48 49,56
  71,83 70,67 28,56 48,65 34,47 61,59 51,46 43,48 56,74 63,65 43,67 53,65 75,57 30,58 54,67
  48,39 54,70 44,45 72,44 55,56 45,52 31,62 53,48 44,45 46,41 59,59 42,38 68,76 64,78 37,42
  60,55 48,36 78,61 65,54 22,30 73,42 60,74 63,80 54,37 69,77 41,59 50,35 41,45 78,74 76,73
  86,88 71,66`);
const KICKERS = cells(`
  shirt,goals,attempts A,4,4 B,31,40 C,52,90 D,1,5 E,44,52 F,18,30 G,61,80 H,7,9 I,20,44 J,70,100`);
const PAPER = [
  "Variable\tM\tSD\t1\t2\t3",
  "1. Sleep\t7.1\t1.2\t—",
  "2. Stress\t18.4\t5.6\t−.34**\t—",
  "3. Mood\t31.0\t7.9\t.28*\t−.52**\t—",
].join("\n");

export const EXAMPLES = {
  solve: {
    mean_x: "30", sd_x: "4", mean_y: "9", sd_y: "2.5", r: "0.85", x: "38",
    name_x: "length", name_y: "mass", unit_x: "cm", unit_y: "kg",
  },
  "data rows": { cells: TORTOISES, unit_x: "cm", unit_y: "kg" },
  "data table": { cells: PAPER, x: "1", y: "3", n: "50" },
  "rtm expect": { mean_x: "60", sd_x: "15", r: "0.6", cut: "10" },
  "rtm effect rows": { cells: SCHOOLS, cut: "20" },
  "rtm effect summaries": {
    n: "40", mean_x: "150", sd_x: "8", mean_y: "140", sd_y: "11", r: "0.3", population_mean: "130",
  },
  "rtm case": { n: "60", mean_x: "100", sd_x: "15", mean_y: "102", sd_y: "14", r: "0.7", x: "130", y: "112" },
  "rtm change rows": { cells: SCHOOLS, reliability: "0.65" },
  "rtm change summaries": {
    n: "30", mean_x: "50", sd_x: "10", mean_y: "48", sd_y: "8", r: "0.9", reliability: "0.9",
  },
  "rtm shrink": { cells: KICKERS, label: "shirt" },
};
