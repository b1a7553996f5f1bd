require('./load.cjs').loadBundle('worker');
