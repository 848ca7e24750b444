@echo off
setlocal
cd /d "%~dp0.."
".venv\Scripts\python.exe" scripts\launcher.py start || (pause & exit /b 1)
