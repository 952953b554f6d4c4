"""Following values through functions and templates, to see what queries and what blocks.

Each function is interpreted once for each distinct set of the arguments that matter, giving a
summary: what it returns, and its effects. A loop examines the effects of its body.
"""
