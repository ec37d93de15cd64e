import type { Words } from "./words";

export const ko: Words = {
  controls: {
    start: "시작",
    stop: "중지",
    retry: "다시 시도",
    "try-now": "지금 시도",
    intensity: "사용 강도",
    battery: "배터리 사용 중 일시 중지",
  },
  states: {
    idle: "‘#’ 버튼을 누르기 전에는 아무것도 실행되지 않습니다.",
    starting: "시작하는 중입니다.",
    checking: "이 기기를 확인하는 중입니다.",
    waiting: "서버를 기다리는 중입니다.",
    paused: "일시 중지되었습니다.",
    finishing: "진행 중인 작업을 마무리하는 중입니다.",
    stopped: "중지되었습니다.",
  },
  reasons: {
    "on-battery": "배터리 사용 중이어서 일시 중지되었습니다. 계속하려면 전원을 연결하세요.",
    "tab-hidden": "이 탭이 숨겨져 있는 동안 일시 중지됩니다.",
    unreachable: "서버에 연결할 수 없습니다.",
    busy: "서버가 혼잡하거나 다시 시작하는 중입니다.",
    "wrong-address": "이 주소에서 응답하는 Lendwatt 서버가 없습니다.",
    refused: "서버가 요청을 거부했습니다. 사이트 운영자가 주소와 설정을 확인해야 합니다.",
    banned: "서버 관리자가 이 작업의 기록에 쓰이는 이름을 차단했습니다.",
    "no-work": "지금은 서버에 작업이 없습니다.",
    "search-finished": "이 서버의 탐색이 끝났습니다.",
    "no-gpu": "이 브라우저에는 사용할 수 있는 GPU가 없습니다. 사이트 운영자가 대신 CPU를 선택할 수 있습니다.",
  },
  retrying: "잠시 후 다시 시도합니다.",
  unsent: {
    other: "아직 보내지 않은 결과가 #개 있습니다.",
  },
  errors: {
    site: "이 위젯이 올바르게 설정되지 않았습니다. 사이트 운영자가 고칠 수 있습니다.",
    browser:
      "이 브라우저에서는 작업을 실행할 수 없습니다. 최신 Chrome, Edge, Firefox 또는 Safari를 사용하세요.",
    other: "오류로 작업이 중지되었습니다.",
  },
};
