import type { Words } from "./words";

export const ja: Words = {
  controls: {
    start: "開始",
    stop: "停止",
    retry: "再試行",
    "try-now": "今すぐ試す",
    intensity: "負荷",
    battery: "バッテリー使用中は一時停止",
  },
  states: {
    idle: "「#」を押すまで何も実行されません。",
    starting: "起動中です。",
    checking: "この端末を確認しています。",
    waiting: "サーバーを待っています。",
    paused: "一時停止中です。",
    finishing: "処理中の作業を仕上げています。",
    stopped: "停止しました。",
  },
  reasons: {
    "on-battery": "バッテリー使用中のため一時停止しています。続けるには電源に接続してください。",
    "tab-hidden": "このタブが非表示の間は一時停止します。",
    unreachable: "サーバーに接続できませんでした。",
    busy: "サーバーが混雑しているか、再起動中です。",
    "wrong-address": "このアドレスでは Lendwatt サーバーが応答しません。",
    refused: "サーバーがリクエストを拒否しました。サイトの運営者によるアドレスと設定の確認が必要です。",
    banned: "この作業の記録に使われる名前は、サーバーの管理者によって利用を禁止されています。",
    "no-work": "現在、サーバーに作業がありません。",
    "search-finished": "このサーバーの探索は完了しました。",
    "no-gpu": "このブラウザーには使用できる GPU がありません。サイトの運営者は代わりに CPU を選択できます。",
  },
  retrying: "まもなく再試行します。",
  unsent: {
    other: "未送信の結果が#件あります。",
  },
  errors: {
    site: "このウィジェットは正しく設定されていません。サイトの運営者による修正が必要です。",
    browser:
      "このブラウザーでは実行できません。最新の Chrome、Edge、Firefox、Safari のいずれかをお使いください。",
    other: "エラーのため作業を停止しました。",
  },
};
