@echo off
setlocal
cd /d "%~dp0.."
".venv\Scripts\python.exe" scripts\launcher.py stop || (pause & exit /b 1)
