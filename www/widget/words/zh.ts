import type { Words } from "./words";

export const zh: Words = {
  controls: {
    start: "开始",
    stop: "停止",
    retry: "重试",
    "try-now": "立即尝试",
    intensity: "强度",
    battery: "使用电池时暂停",
  },
  states: {
    idle: "在您点击“#”之前，不会运行任何任务。",
    starting: "正在启动。",
    checking: "正在检查此设备。",
    waiting: "正在等待服务器。",
    paused: "已暂停。",
    finishing: "正在完成当前任务。",
    stopped: "已停止。",
  },
  reasons: {
    "on-battery": "正在使用电池，已暂停。接通电源即可继续。",
    "tab-hidden": "此标签页隐藏期间暂停。",
    unreachable: "无法连接到服务器。",
    busy: "服务器繁忙或正在重启。",
    "wrong-address": "此地址上没有 Lendwatt 服务器响应。",
    refused: "服务器拒绝了请求。网站所有者可以检查其地址和设置。",
    banned: "服务器管理员已封禁这项任务所用的名称。",
    "no-work": "服务器目前没有任务。",
    "search-finished": "此服务器的搜索已完成。",
    "no-gpu": "此浏览器没有可用的 GPU。网站所有者可以改选 CPU。",
  },
  retrying: "稍后将重试。",
  unsent: {
    other: "还有 # 个结果待发送。",
  },
  errors: {
    site: "此组件的设置有误。网站所有者可以修正。",
    browser: "此浏览器无法运行该任务。请使用最新版的 Chrome、Edge、Firefox 或 Safari。",
    other: "任务因出错而停止。",
  },
};
