; Installs Waypad for one user, with no administrator and no driver. build.py gives VERSION, FOLDER, OUT and KILOBYTES.
; Only the folder `waypad-program` is ever deleted whole, so nothing of the user's can go with it.

Target amd64-unicode
RequestExecutionLevel user
ManifestDPIAware true
SetCompressor lzma
Name "Waypad"
OutFile "${OUT}"
InstallDir "$LOCALAPPDATA\Programs\Waypad"

!include LogicLib.nsh
!include MUI2.nsh
!include WinMessages.nsh
!include WinVer.nsh

!define PROGRAM "$INSTDIR\waypad-program"
!define LISTED "Software\Microsoft\Windows\CurrentVersion\Uninstall\Waypad"
!define MUI_ICON "${FOLDER}/waypad.ico"
!define MUI_UNICON "${FOLDER}/waypad.ico"
!define MUI_WELCOMEPAGE_TEXT "This installs Waypad ${VERSION} for you alone. It needs no administrator, and no driver."
!define MUI_FINISHPAGE_RUN "${PROGRAM}\bin\waypad.exe"
!define MUI_FINISHPAGE_RUN_PARAMETERS "app"
!define MUI_UNCONFIRMPAGE_TEXT_TOP "Waypad will be removed. Your games, sequences and journals stay."
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE "English"

; A program that is running cannot be opened for writing.
!macro RefuseWhileRunning
    ${Do}
        ${IfNot} ${FileExists} "${PROGRAM}\python\python.exe"
            ${Break}
        ${EndIf}
        ClearErrors
        FileOpen $0 "${PROGRAM}\python\python.exe" a
        ${IfNot} ${Errors}
            FileClose $0
            ${Break}
        ${EndIf}
        MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION "Waypad is running. Close it first." /SD IDCANCEL IDRETRY +2
        Abort
    ${Loop}
!macroend

!macro ChangePath HOW
    nsExec::ExecToLog '"${PROGRAM}\python\python.exe" -I -B "${PROGRAM}\user_path.py" ${HOW}'
    Pop $0
    ${If} $0 != 0
        MessageBox MB_OK|MB_ICONEXCLAMATION "Your PATH could not be changed for the waypad command." /SD IDOK
    ${EndIf}
    SendMessage ${HWND_BROADCAST} ${WM_SETTINGCHANGE} 0 "STR:Environment" /TIMEOUT=2000
!macroend

Function .onInit
    ${IfNot} ${AtLeastWin10}
        MessageBox MB_OK|MB_ICONSTOP "Waypad needs Windows 10 or later." /SD IDOK
        Abort
    ${EndIf}
FunctionEnd

Section
    !insertmacro RefuseWhileRunning
    RMDir /r "${PROGRAM}"
    SetOutPath "${PROGRAM}"
    File /r "${FOLDER}/*"
    WriteUninstaller "$INSTDIR\uninstall.exe"
    !insertmacro ChangePath add
    SetOutPath "$PROFILE" ; the shortcut starts there
    CreateShortcut "$SMPROGRAMS\Waypad.lnk" "${PROGRAM}\bin\waypad.exe" "app" "${PROGRAM}\waypad.ico"
    WriteRegStr HKCU "${LISTED}" "DisplayName" "Waypad"
    WriteRegStr HKCU "${LISTED}" "DisplayVersion" "${VERSION}"
    WriteRegStr HKCU "${LISTED}" "DisplayIcon" "${PROGRAM}\waypad.ico"
    WriteRegStr HKCU "${LISTED}" "UninstallString" '"$INSTDIR\uninstall.exe"'
    WriteRegDWORD HKCU "${LISTED}" "EstimatedSize" ${KILOBYTES}
    WriteRegDWORD HKCU "${LISTED}" "NoModify" 1
    WriteRegDWORD HKCU "${LISTED}" "NoRepair" 1
SectionEnd

Section "Uninstall"
    !insertmacro RefuseWhileRunning
    !insertmacro ChangePath remove
    Delete "$SMPROGRAMS\Waypad.lnk"
    DeleteRegKey HKCU "${LISTED}"
    RMDir /r "${PROGRAM}"
    Delete "$INSTDIR\uninstall.exe"
    RMDir "$INSTDIR"
SectionEnd
