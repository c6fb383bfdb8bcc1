// Waypad's adapter: an Arduino Uno or Nano that stands in for a DualShock 2.
//
// Choose the board and the port, then Upload. Never wire the board straight to a console: see ../README.md.
// The program is in the C files beside this one, from main.c on, so there is no setup() or loop().
