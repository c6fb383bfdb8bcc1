/* The host's requests, and their answers, as ../link-protocol.md gives them. */
#pragma once

/* Answers one request, if a whole one has come, and lets go of the buttons if the host has fallen silent. */
void link_serve(void);
