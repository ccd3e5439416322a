"""The data behind "Try an example"."""

from typing import Any

HEADING = "# Made-up data"
TORTOISE_MOMENTS: dict[str, Any] = {"mean_x": 30, "sd_x": 4, "mean_y": 9, "sd_y": 2.5}
TORTOISE_NAMES: dict[str, Any] = {
    "name_x": "length",
    "name_y": "mass",
    "unit_x": "cm",
    "unit_y": "kg",
}


def typed(**values: float) -> dict[str, str]:
    return {name: str(value) for name, value in values.items()}


def _cells(rows: str) -> str:
    return "\n".join([HEADING, *rows.split()])


TORTOISES = _cells("""
    length,mass,island 29.6,10.7,South 34.5,10.8,North 28.2,7.4,West 31.8,10.0,South
    32.5,7.9,North 36.0,12.2,South 32.3,10.1,North 27.8,8.6,North 32.9,10.4,South 28.8,9.4,South
    25.8,4.7,North 31.1,8.7,South 21.4,3.3,North 27.5,6.1,North 23.2,5.5,North 33.2,10.5,North
    26.3,7.6,West 32.4,10.0,South 31.7,11.5,North 28.6,7.2,West
""")
SCHOOLS = _cells("""
    spring,autumn 72,59 65,68 54,60 36,38 67,72 80,63 43,67 68,67 45,67 64,72 68,58 64,79 45,45
    60,51 61,51 73,66 78,48 58,56 45,36 56,69 59,59 58,51 75,67 74,69 12,25 45,28 53,50 44,53
    68,58 74,71 90,96 48,47 47,60 110,72 76,73 58,68 47,58 41,55 48,41 63,64 41,35 63,57 68,47
    24,44 59,61 47,67 70,61 55,47 72,62 61,79 80,64 68,35 59,76 57,58 64,78 47,44 60,78 77,50
    36,50 54,52 65,67 57,72 46,42 42,46 61,63 44,65 59,69 67,58 37,44 64,70 72,94 63,41 47,45
    68,81 57,51 66,60 44,61 47,51 48,53 48,60 73,70 66,76 37,40 27,55 74,62 70,66 40,51 67,70
    59,71 55,59 71,77 61,70 61,58 42,55 89,71 28,18 44,60 66,63 40,35 67,71 49,40 70,65 61,54
    61,86 81,60 60,70 42,58 43,45 85,92 57,50 44,31 67,69 42,47 61,67 61,50 48,70 52,59 65,59
    56,56 60,69 73,77 45,42 8,29 95,73 84,93 41,45 53,54 67,62 34,52 60,58 64,69 62,62 53,71 68,65
    50,56 54,44 58,61 43,49 48,50 44,36 39,42 86,71 61,69 66,72 67,74 57,58 50,53 71,66 79,71
    43,65
""")
KICKERS = _cells("""
    shirt,goals,attempts A,4,4 B,31,40 C,52,90 D,1,5 E,44,52 F,18,30 G,61,80 H,7,9 I,20,44
    J,70,100
""")
CLIENTS = _cells("client,before,after A,130,112 B,92,95 C,105,74 D,81,110 E,118,115")
PAPER = (
    "Variable\tM\tSD\t1\t2\t3\n"
    "1. Sleep\t7.1\t1.2\t—\n"
    "2. Stress\t18.4\t5.6\t−.34**\t—\n"
    "3. Mood\t31.0\t7.9\t.28*\t−.52**\t—"
)
