#!/usr/bin/env node
import { mesaClc } from '../cli/mesa-clc.ts';
import { runCommand } from '../cli/terminal.ts';

await runCommand(mesaClc);
